//go:build integration

// Package test holds the tests that need root, real servers or real mail.
package test

import (
	"os"
	"testing"

	"pessimilter/test/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
