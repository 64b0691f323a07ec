package client

import (
	"bytes"
	"net"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	wire "github.com/emersion/go-milter"
)

func TestParse(t *testing.T) {
	for raw, want := range map[string]Message{
		"From a@example.org Mon\nA: 1\r\n\t2\nB :\n\nbody\n": {[]Header{{"A", "1\n\t2"}, {"B", ""}}, []byte("body\r\n")},
		"A: 1\nno header\nB: 2\n":                            {[]Header{{"A", "1"}}, []byte("no header\r\nB: 2\r\n")},
		"\n indented: text":                                  {nil, []byte(" indented: text")},
	} {
		if got := Parse([]byte(raw)); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %q, want %q", raw, got, want)
		}
	}
}

// picky is a milter that replies to every step and turns one sender away early.
type picky struct{ wire.NoOpMilter }

func (picky) MailFrom(from string, _ *wire.Modifier) (wire.Response, error) {
	if from == "later@example.org" {
		return wire.NewResponseStr('y', "451 4.7.1 Later"), nil
	}
	return wire.RespContinue, nil
}

func (picky) Body(m *wire.Modifier) (wire.Response, error) {
	return wire.RespAccept, m.InsertHeader(0, "X-Seen", m.Macros["i"]+" "+m.Headers.Get("Subject"))
}

func TestWithAnotherMilter(t *testing.T) {
	listener, err := net.Listen("unix", filepath.Join(t.TempDir(), "s"))
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go (&wire.Server{NewMilter: func() wire.Milter { return picky{} }, Actions: wire.OptAddHeader}).Serve(listener)
	conn, err := Dial("unix", listener.Addr().String(), Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	message := Parse([]byte("Subject: hello\n\n" + strings.Repeat("text\n", 30_000)))

	reply, err := conn.Send(Envelope{From: "later@example.org", To: []string{"b@example.org"}}, message)
	if err != nil || reply.Action != TempFail || reply.Text != "451 4.7.1 Later" {
		t.Errorf("got %+v, %v", reply, err)
	}
	reply, err = conn.Send(Envelope{From: "a@example.org", To: []string{"b@example.org"}, QueueID: "Q2"}, message)
	if err != nil || reply.Action != Accept || reply.Header("x-seen") != "Q2 hello" {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("From x\nA: 1\n 2\n\nbody\n"))
	f.Fuzz(func(t *testing.T, raw []byte) {
		message := Parse(raw)
		for _, h := range message.Headers {
			if h.Name == "" || strings.Contains(h.Name+h.Value, "\x00") {
				t.Errorf("header %q would break its packet", h)
			}
		}
		if bytes.Count(message.Body, []byte("\n")) != bytes.Count(message.Body, []byte("\r\n")) {
			t.Errorf("body %q has a bare line feed", message.Body)
		}
	})
}
