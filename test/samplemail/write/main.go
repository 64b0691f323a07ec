// Command write puts synthetic mail into DIR/ham and DIR/spam:
//
//	go run ./test/samplemail/write [-ham N] [-spam N] [-seed N] [-start DATE] [-days N] DIR
package main

import (
	"fmt"
	"os"

	"pessimilter/test/samplemail"
)

func main() {
	dir, options, err := samplemail.ParseArgs(os.Args[1:])
	if err == nil {
		err = samplemail.Write(dir, options)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "samplemail:", err)
		os.Exit(1)
	}
}
