//go:build unix

package proc

import (
	"os"
	"os/exec"
	"syscall"
)

// A tree is a running command and the processes that it started.
type tree struct {
	cmd     *exec.Cmd
	grouped bool          // the command leads a process group
	members []*os.Process // those that were asked to end
}

// start runs the command in a session of its own. In a mere background group it
// would keep the terminal, and be stopped for good on reading from it.
func start(cmd *exec.Cmd, interactive bool) (*tree, error) {
	t := &tree{cmd: cmd, grouped: !interactive}
	cmd.SysProcAttr = attributes()
	cmd.SysProcAttr.Setsid = t.grouped
	cmd.Cancel = t.terminate
	return t, cmd.Start()
}

// terminate asks every process to end. It looks for them first, because one
// that left the group can be traced only while its parent lives.
func (t *tree) terminate() error {
	root := t.cmd.Process.Pid
	for _, pid := range family(root) {
		if p, err := os.FindProcess(pid); err == nil {
			t.members = append(t.members, p)
		}
	}
	for _, p := range t.members {
		// A second signal tells many programs to skip their clean-up.
		if group, _ := syscall.Getpgid(p.Pid); !t.grouped || group != root {
			_ = p.Signal(syscall.SIGTERM)
		}
	}
	t.signalGroup(syscall.SIGTERM)
	return nil
}

// end kills what remains.
func (t *tree) end() {
	for _, p := range t.members {
		_ = p.Kill() // most have ended by now
		_ = p.Release()
	}
	t.signalGroup(syscall.SIGKILL)
}

func (t *tree) signalGroup(signal syscall.Signal) {
	if t.grouped {
		_ = syscall.Kill(-t.cmd.Process.Pid, signal)
	}
}

// family returns a process and all its descendants.
func family(root int) []int {
	children := childrenByParent()
	pids := []int{root}
	for i := 0; i < len(pids); i++ {
		pids = append(pids, children[pids[i]]...)
	}
	return pids
}

// Detached keeps a program running when the terminal closes.
func Detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
