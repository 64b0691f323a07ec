package main

import (
	"syscall"
	"time"
)

// relaxTimers lets the kernel end this process's sleeps a little late. While any
// goroutine runs, the Go runtime's monitor thread otherwise wakes every 70 µs,
// which takes a seventh of the daemon's CPU time. Sockets still wake it at once.
func relaxTimers() {
	const slack = time.Millisecond
	// This fails in a build with cgo, which is then that much slower.
	syscall.AllThreadsSyscall(syscall.SYS_PRCTL, syscall.PR_SET_TIMERSLACK, uintptr(slack), 0)
}
