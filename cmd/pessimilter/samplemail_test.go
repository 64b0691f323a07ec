package main

import (
	"github.com/rogpeppe/go-internal/testscript"

	"pessimilter/test/samplemail"
)

// writeSampleMail is the script command "samplemail [-ham N] [-spam N] [-seed N] [-start DATE] [-days N] DIR".
func writeSampleMail(script *testscript.TestScript, _ bool, args []string) {
	dir, options, err := samplemail.ParseArgs(args)
	script.Check(err)
	script.Check(samplemail.Write(script.MkAbs(dir), options))
}
