package proc

import (
	"fmt"
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A tree is a job object that holds a command and the processes that it starts.
type tree struct {
	job windows.Handle
}

// start runs the command in a job. Closing the job kills its processes, and
// Windows closes it if this process is killed.
func start(cmd *exec.Cmd, interactive bool) (*tree, error) {
	if err := wrapBatchFile(cmd); err != nil {
		return nil, err
	}
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, fmt.Errorf("create a job object: %w", err)
	}
	t := &tree{job}
	cmd.Cancel = func() error { return windows.TerminateJobObject(job, 1) }
	if err := cmd.Start(); err != nil {
		t.end()
		return nil, err
	}
	if err := t.adopt(cmd, interactive); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		t.end()
		return nil, fmt.Errorf("put the process in a job object: %w", err)
	}
	return t, nil
}

func (t *tree) adopt(cmd *exec.Cmd, interactive bool) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	if !interactive {
		limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	}
	_, err := windows.SetInformationJobObject(t.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	return cmd.Process.WithHandle(func(process uintptr) {
		// This fails for a process that has exited already.
		_ = windows.AssignProcessToJobObject(t.job, windows.Handle(process))
	})
}

// end kills what remains.
func (t *tree) end() { _ = windows.CloseHandle(t.job) }

// Detached keeps a program running when the terminal closes.
func Detached() *windows.SysProcAttr {
	return &windows.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS}
}
