package testenv

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

const startTimeout = 90 * time.Second

// process is a server that this program started, with a folder of its own.
type process struct {
	command *exec.Cmd
	folder  string
	exited  chan struct{}
}

// start runs the command, and waits until ready succeeds.
func (p *process) start(ready func() error) error {
	logPath := filepath.Join(p.folder, "log")
	logFile, err := os.Create(logPath)
	if err != nil {
		return err
	}
	defer logFile.Close()
	p.command.Stdout, p.command.Stderr, p.command.Dir, p.command.SysProcAttr = logFile, logFile, p.folder, processGroup()
	if err := p.command.Start(); err != nil {
		return err
	}
	p.exited = make(chan struct{})
	go func() {
		_ = p.command.Wait() // it ends by being killed
		close(p.exited)
	}()
	for deadline := time.After(startTimeout); ; {
		if err = ready(); err == nil {
			return nil
		}
		select {
		case <-time.After(50 * time.Millisecond):
			continue
		case <-p.exited:
		case <-deadline:
		}
		output, _ := os.ReadFile(logPath)
		p.Stop()
		return fmt.Errorf("%s did not start: %w\n%s", p.command.Path, err, output)
	}
}

// Stop ends the server and removes its data.
func (p *process) Stop() {
	if p.command == nil {
		return
	}
	_ = syscall.Kill(-p.command.Process.Pid, syscall.SIGKILL) // it may have ended already
	<-p.exited
	_ = os.RemoveAll(p.folder)
}

// freePort finds a port that is also free 10000 higher, as SeaweedFS needs.
// It stays below the range from which the system hands out ports.
func freePort() int {
	isFree := func(port int) bool {
		listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:"+strconv.Itoa(port))
		return err == nil && listener.Close() == nil
	}
	for {
		if port := 12000 + rand.IntN(10000); isFree(port) && isFree(port+10000) {
			return port
		}
	}
}
