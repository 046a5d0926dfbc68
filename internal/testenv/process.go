package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

const (
	startTimeout = 90 * time.Second
	pollInterval = 50 * time.Millisecond
)

// process is a server that this program started, with a folder of its own.
type process struct {
	command *exec.Cmd
	folder  string
	exited  chan struct{}
}

// start runs the command, and waits until ready succeeds.
func (p *process) start(ready func() error) error {
	logFile, err := os.Create(p.logPath())
	if err != nil {
		return err
	}
	defer logFile.Close()

	p.command.Stdout = logFile
	p.command.Stderr = logFile
	p.command.Dir = p.folder
	p.command.SysProcAttr = processGroup()
	if err := p.command.Start(); err != nil {
		return err
	}
	p.exited = make(chan struct{})
	go func() {
		_ = p.command.Wait() // it ends by being killed
		close(p.exited)
	}()

	if err := waitUntil(ready, p.exited); err != nil {
		output := p.output()
		p.Stop()
		return fmt.Errorf("%s did not start: %w\n%s", p.command.Path, err, output)
	}
	return nil
}

func (p *process) logPath() string { return filepath.Join(p.folder, "log") }

// output is what the server has printed since it was last started.
func (p *process) output() []byte {
	text, _ := os.ReadFile(p.logPath()) // it only adds to an error
	return text
}

// waitUntil repeats a check until it passes. It gives up after startTimeout, or once stop is closed.
func waitUntil(check func() error, stop <-chan struct{}) error {
	deadline := time.After(startTimeout)
	for {
		err := check()
		if err == nil {
			return nil
		}
		select {
		case <-time.After(pollInterval):
		case <-stop:
			return err
		case <-deadline:
			return err
		}
	}
}

// isRunning is false for a server that was never started, or has ended.
func (p *process) isRunning() bool {
	if p.exited == nil {
		return false
	}
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// kill ends the server as a crash would, and keeps its data.
func (p *process) kill() {
	if p.isRunning() {
		_ = syscall.Kill(-p.command.Process.Pid, syscall.SIGKILL) // it may have ended just now
		<-p.exited
	}
}

// Stop ends the server and removes its data.
func (p *process) Stop() {
	p.kill()
	_ = os.RemoveAll(p.folder)
}
