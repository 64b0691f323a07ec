//go:build !linux

package main

// relaxTimers needs a setting that only Linux has.
func relaxTimers() {}
