package proc

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
)

func wrapBatchFile(cmd *exec.Cmd) error {
	program := cmd.Path
	if found, err := exec.LookPath(program); err == nil && filepath.IsAbs(program) {
		program = found // with the extension that the name may lack
	}
	if ext := filepath.Ext(program); !strings.EqualFold(ext, ".cmd") && !strings.EqualFold(ext, ".bat") {
		return nil
	}
	line, err := batchCommandLine(append([]string{filepath.FromSlash(program)}, cmd.Args[1:]...))
	if err != nil {
		return err
	}
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return fmt.Errorf("find cmd.exe: %w", err)
	}
	cmd.Path, cmd.SysProcAttr = filepath.Join(system, "cmd.exe"), &syscall.SysProcAttr{CmdLine: line}
	return nil
}
