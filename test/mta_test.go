//go:build integration

package test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"net/textproto"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"pessimilter/config"
	"pessimilter/filter"
	"pessimilter/test/harness"
)

const forgedHeaders = "X-Spam-Flag: NO\nx-spam-status: No, forged\n\tand folded\nX-SPAM-FLAG : forged\nX-Spam-Score:\nX-Spam-Flag: forged\n"

func TestSessions(t *testing.T) {
	eachMTA(t, func(t *testing.T, start startMTA) {
		for _, host := range []string{"unix", "127.0.0.1", "[::1]"} {
			t.Run(host, func(t *testing.T) {
				daemon := harness.NewDaemon(t)
				if host != "unix" {
					daemon.Socket = tcpSocket(t, host)
				}
				daemon.Configure("[milter]\nreject_score = 500")
				daemon.Install(wordModel(t, 0))
				daemon.Start()
				testSessions(t, daemon, start(t, harness.MTAOptions{Milter: daemon.Socket}))
			})
		}
	})
}

// testSessions sends all but one of its messages over one connection, so that whatever slips shows in the next.
func testSessions(t *testing.T, daemon *harness.Daemon, mta *harness.MTA) {
	session := mta.Dial("127.0.0.1")
	deliver(t, mta, session, spamText).wantVerdict(t, "spam")
	ham := deliver(t, mta, session, hamText)
	ham.wantVerdict(t, "ham")

	harness.Must(t, session.Begin(user))
	harness.Must(t, session.Reset())
	if forged := deliver(t, mta, session, forgedHeaders+hamText); forged.starting("X-Spam-") != ham.starting("X-Spam-") {
		t.Errorf("with forged headers got\n%s", forged.starting("X-Spam-"))
	}

	_, err := session.Send([]byte(worseSpamText), user)
	if refusal, ok := errors.AsType[*textproto.Error](err); !ok || refusal.Code != 550 || refusal.Msg != "5.7.1 Message refused by the content filter" {
		t.Errorf("the worst spam got %v", err)
	}

	dropped := mta.Dial("::1")
	harness.Must(t, dropped.Begin(user))
	harness.Must(t, dropped.Command(354, "DATA"))
	harness.Must(t, dropped.Text.PrintfLine("Subject: cut off\r\n\r\nlottery"))
	harness.Must(t, dropped.Close())

	id, err := session.Send([]byte(hamText), user, "other@example.test")
	harness.Must(t, err)
	readDelivery(t, mta.Delivered(id)).wantVerdict(t, "ham")
	daemon.WaitForLog("queue_id=" + id + " client=127.0.0.1 from=sender@example.org recipients=2")

	readDelivery(t, mta.SubmitLocally(user, []byte(forgedHeaders+spamText))).wantVerdict(t, "spam")
	harness.Must(t, session.Quit())
	if log := daemon.Log(); strings.Count(log, "msg=message") != 6 || strings.Contains(log, "level=ERROR") {
		t.Error("want six messages and no error in the log")
	}
}

func TestTrustedClients(t *testing.T) {
	eachMTA(t, func(t *testing.T, start startMTA) {
		daemon := startDaemon(t, "[allow]\nnetworks = ['::1']")
		mta := start(t, harness.MTAOptions{Milter: daemon.Socket})
		wantUnscanned := func(session *harness.Session, reason string) {
			t.Helper()
			for range 2 {
				if got := deliver(t, mta, session, forgedHeaders+spamText).starting("X-Spam-"); got != "" {
					t.Errorf("%s got\n%s", reason, got)
				}
			}
			daemon.WaitForLog("unscanned=" + reason)
			harness.Must(t, session.Quit())
		}
		wantUnscanned(mta.Dial("::1"), "allowed-network")

		session := mta.Dial("127.0.0.1")
		harness.Must(t, session.Command(535, "AUTH PLAIN "+base64.StdEncoding.EncodeToString([]byte("\x00"+harness.Login+"\x00wrong"))))
		deliver(t, mta, session, spamText).wantVerdict(t, "spam")
		harness.Must(t, session.LogIn())
		wantUnscanned(session, "authenticated")
	})
}

func TestSubjectTagAndQuarantine(t *testing.T) {
	eachMTA(t, func(t *testing.T, start startMTA) {
		daemon := startDaemon(t, "[milter]\nsubject_tag = '[100% SPAM]'\nquarantine_score = 500")
		mta := start(t, harness.MTAOptions{Milter: daemon.Socket})
		session := mta.Dial("127.0.0.1")
		id, err := session.Send([]byte(worseSpamText), user)
		harness.Must(t, err)
		harness.WaitFor(t, "the message to be held", func() bool {
			byPostfix, _ := filepath.Glob(mta.Folder + "/spool/hold/" + id)
			bySendmail, _ := filepath.Glob(mta.Folder + "/queue/hf" + id)
			return len(byPostfix)+len(bySendmail) == 1
		})
		if got := deliver(t, mta, session, commonHeaders+"Subject: one\n two\n\npills\n").starting("Subject"); got != "Subject: [100% SPAM] one\n two\n" {
			t.Errorf("got %q", got)
		}
	})
}

// awkwardMail holds what an MTA might pass to a milter in another form than to the mailbox.
var awkwardMail = []string{
	commonHeaders + "Subject:no space\n\n.leading dot\n..two\nFrom the start\n",
	commonHeaders + "Subject:    =?utf-8?q?gr=C3=BC=C3=9Fe?=\n\t=?utf-8?b?IGF1cw==?=\n  Köln\nReply-To:\nX-Mailer: Some\n Client 1.0\n\nSchöne Grüße\n",
	"Return-Path: <other@example.org>\nReceived: from a.example.org by b.example.org; Mon, 2 Mar 2026 10:00:00 +0000\n" +
		forgedHeaders + commonHeaders + "Subject: first\nSubject: second\nContent-Length: 5\nBcc: hidden@example.org\n\nwords\n",
	commonHeaders + "Subject: no body\n",
	commonHeaders + "Subject: broken\nthis is no header\nX-Mailer: late\n\nbody\n",
	commonHeaders + "MIME-Version: 1.0\nContent-Type: multipart/alternative;\n\tboundary=\"b\"\n\n--b\n\nplain\n--b\nContent-Type: text/html\n" +
		"Content-Transfer-Encoding: quoted-printable\n\n<a href=3D\"http://shop.example.org/\">soft=\nbreak</a>\n--b--\n",
	commonHeaders + "Subject: long\n\n" + strings.Repeat("a line of filler that crosses the chunks\n", 10_000) + "last words\n",
}

func TestSameTokensAsTheDeliveredFile(t *testing.T) {
	eachMTA(t, func(t *testing.T, start startMTA) {
		daemon := startDaemon(t, "")
		mta := start(t, harness.MTAOptions{Milter: daemon.Socket})
		session := mta.Dial("127.0.0.1")
		var forms [][]byte
		for _, text := range awkwardMail {
			forms = append(forms, []byte(text), deliver(t, mta, session, text).raw)
		}
		model := tokenModel(t, forms...)
		daemon.Install(model)
		daemon.WaitForLog(model.ID())
		for i, text := range awkwardMail {
			delivered := deliver(t, mta, session, text)
			got, want := delivered.robustness(t), filter.NewScanner(filter.Options{}).Judge(model, delivered.raw)
			if got.Known != 1 || want.Known != 1 || math.Abs(got.Whole-want.Whole) > 0.1 || math.Abs(got.Passage-want.Passage) > 0.1 {
				t.Errorf("message %d: %+v over the milter, %+v from its file:\n%.900s", i, got, want, delivered.raw)
			}
		}
	})
}

func TestModelSwapUnderTraffic(t *testing.T) {
	daemon := startDaemon(t, "")
	mta := harness.StartPostfix(t, harness.MTAOptions{Milter: daemon.Socket})
	swapped := make(chan struct{})
	ids := make([][]string, 3)
	var senders sync.WaitGroup
	for i := range ids {
		session := mta.Dial("127.0.0.1")
		senders.Go(func() {
			for last := false; !last; {
				select {
				case <-swapped:
					last = true
				case <-t.Context().Done():
					return
				default:
				}
				id, err := session.Send([]byte(spamText), user)
				if err != nil {
					t.Error(err)
					return
				}
				ids[i] = append(ids[i], id)
			}
		})
	}
	daemon.WaitForLog("msg=message")
	next := wordModel(t, 1)
	daemon.Install(next)
	daemon.WaitForLog(next.ID())
	close(swapped)
	senders.Wait()
	for _, sent := range ids {
		var status string
		for _, id := range sent {
			delivered := readDelivery(t, mta.Delivered(id))
			delivered.wantVerdict(t, "spam")
			status = delivered.starting("X-Spam-Status")
		}
		if !strings.Contains(status, next.ID()) {
			t.Errorf("the last message has %s", status)
		}
	}
}

func TestDefaultSocketInPostfixChroot(t *testing.T) {
	queue := filepath.Dir(config.PostfixSocketFolder)
	harness.Must(t, syscall.Mount("tmpfs", queue, "tmpfs", 0, "mode=755")) // in our namespace only
	t.Cleanup(func() { syscall.Unmount(queue, syscall.MNT_DETACH) })
	harness.SocketFolder(t, queue)
	daemon := harness.NewDaemon(t)
	daemon.Socket = config.Socket{}
	daemon.Start()
	mta := harness.StartChrootedPostfix(t, harness.MTAOptions{Milter: config.Socket{Network: "unix", Address: "pessimilter/milter.sock"}})
	const untrained = "X-Spam-Status: No, unscanned=untrained\n"
	if got := deliver(t, mta, mta.Dial("127.0.0.1"), forgedHeaders+spamText).starting("X-Spam-"); got != untrained {
		t.Errorf("over SMTP got\n%s", got)
	}
	if got := readDelivery(t, mta.SubmitLocally(user, []byte(spamText))).starting("X-Spam-"); got != untrained {
		t.Errorf("submitted locally got\n%s", got)
	}
}

func TestSignals(t *testing.T) {
	daemon := startDaemon(t, "")
	mta := harness.StartPostfix(t, harness.MTAOptions{Milter: daemon.Socket})
	daemon.Kill()
	daemon.Start() // over the stale socket

	session := mta.Dial("127.0.0.1")
	reload := func(toml, logged string) {
		daemon.Configure(toml)
		daemon.Signal(syscall.SIGHUP)
		daemon.WaitForLog(logged)
		if got := deliver(t, mta, session, spamText).starting("Subject"); got != "Subject: [SPAM] offer\n" {
			t.Errorf("after %q got %s", toml, got)
		}
	}
	reload("[milter]\nsubject_tag = '[SPAM]'\nsocket_mode = '0666'", "only after a restart\" keys=[milter.socket_mode]")
	reload("[milter]\nsubject_tga = ''", "line 3: unknown key")

	harness.Must(t, session.Begin(user))
	daemon.Signal(syscall.SIGTERM)
	daemon.WaitForLog("stopping")
	id, err := session.Finish([]byte(spamText))
	harness.Must(t, err)
	readDelivery(t, mta.Delivered(id)).wantVerdict(t, "spam")
	daemon.Wait()
	if _, err := os.Stat(daemon.Socket.Address); err == nil {
		t.Error("the socket was left behind")
	}
}

func TestTrapMailReachesTheStore(t *testing.T) {
	daemon := startDaemon(t, "[traps]\nrecipients = ['trap@example.test']")
	mta := harness.StartPostfix(t, harness.MTAOptions{Milter: daemon.Socket})
	session := mta.Dial("127.0.0.1")
	var paths []string
	for i, recipients := range [][]string{{"trap@example.test", user}, {"trap@example.test"}} {
		id, err := session.Send(fmt.Appendf(nil, "%sNumber %d\n", spamText, i), recipients...)
		harness.Must(t, err)
		paths = append(paths, mta.Delivered(id))
	}
	daemon.WaitForLog("trap mail learned")
	for i, want := range []string{"1 new", "1 already"} {
		if got := daemon.Run("learn", "--spam", paths[i]); !strings.Contains(got, want) {
			t.Errorf("learning delivered message %d gave %q, want %q", i, got, want)
		}
	}
}
