package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// usage is what commands took.
type usage struct {
	cpu, wall time.Duration
	peakMiB   float64
}

// timed runs a command to its end and returns its standard output. Statuses up
// to the command's lastGoodStatus are no failure.
func timed(command *exec.Cmd) (usage, string, error) {
	var stdout, stderr strings.Builder
	command.Stdout, command.Stderr = &stdout, &stderr
	started := time.Now()
	err := command.Run()
	wall, state := time.Since(started), command.ProcessState
	if state == nil || !state.Exited() || state.ExitCode() > lastGoodStatus(command) {
		return usage{}, "", fmt.Errorf("%s: %w\n%s", command, err, &stderr)
	}
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	return usage{state.UserTime() + state.SystemTime(), wall, peak}, stdout.String(), nil
}

// lastGoodStatus allows for bogofilter, which gives its verdict as 0, 1 or 2.
func lastGoodStatus(command *exec.Cmd) int {
	if command.Args[0] == "bogofilter" {
		return 2
	}
	return 0
}

// startLimit allows for Rspamd, which compiles its patterns first.
const startLimit = 10 * time.Minute

// daemon is a server in the foreground, with the workers that it forks.
type daemon struct{ *exec.Cmd }

// startDaemon returns once the server answers on its Unix socket. It logs beside the socket.
func startDaemon(ctx context.Context, command *exec.Cmd, socket string) (*daemon, error) {
	log, err := os.Create(socket + ".log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	command.Stdout, command.Stderr = log, log
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
	if err := command.Start(); err != nil {
		return nil, err
	}
	d := &daemon{command}
	for deadline := time.Now().Add(startLimit); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if conn, err := net.Dial("unix", socket); err == nil {
			return d, conn.Close()
		}
		if procField(fmt.Sprintf("/proc/%d/status", d.Process.Pid), `State:\s*(\S)`) == "Z" {
			break
		}
	}
	d.stop()
	logged, err := os.ReadFile(log.Name())
	return nil, errors.Join(fmt.Errorf("%s did not start:\n%s", command, logged), err)
}

// stop kills the daemon's own process group. Its data is about to be deleted.
func (d *daemon) stop() {
	syscall.Kill(-d.Process.Pid, syscall.SIGKILL)
	d.Wait()
}

// processes lists the daemons with their children.
func processes(daemons []*daemon) (pids []int, err error) {
	entries, err := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			group, _ := syscall.Getpgid(pid) // -1 for a process that has just ended
			for _, d := range daemons {
				if group == d.Process.Pid {
					pids = append(pids, pid)
				}
			}
		}
	}
	return pids, err
}

// cpuTime adds up the processes' clocks, which are finer than the ticks of /proc.
func cpuTime(pids []int) (total time.Duration, err error) {
	for _, pid := range pids {
		var now unix.Timespec
		// This is the clock that clock_getcpuclockid(3) names.
		if err := unix.ClockGettime(int32(^pid<<3|2), &now); err != nil {
			return 0, fmt.Errorf("reading the CPU time of process %d: %w", pid, err)
		}
		total += time.Duration(now.Nano())
	}
	return total, nil
}

// forgetPeaks starts the processes' peak memory afresh, so that Rspamd's start-up does not count.
func forgetPeaks(pids []int) error {
	for _, pid := range pids {
		if err := os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", pid), []byte("5"), 0); err != nil {
			return err
		}
	}
	return nil
}

// largestPeak returns the most that any one of the processes has had resident, in MiB.
func largestPeak(pids []int) (peak float64, err error) {
	for _, pid := range pids {
		kib, err := strconv.ParseFloat(procField(fmt.Sprintf("/proc/%d/status", pid), `VmHWM:\s*(\d+)`), 64)
		if err != nil {
			return 0, fmt.Errorf("reading the memory of process %d: %w", pid, err)
		}
		peak = max(peak, kib/1024)
	}
	return peak, nil
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }
