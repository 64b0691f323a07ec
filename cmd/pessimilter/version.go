package main

import "runtime/debug"

// release is set by the linker when a package is built.
var release string

// version falls back on what the Go toolchain recorded of the checkout.
func version() string {
	if release != "" {
		return release
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}
