//go:build integration

package install

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pessimilter/config"
	"pessimilter/test/harness"
)

var fixCommand = regexp.MustCompile(`(?m)^ +\$ (.*)$`)

const (
	unchroot = "postconf -F '*/*/chroot=n'; "
	restore  = `cp -a /root/main.cf /root/master.cf /etc/postfix; cp -a /root/pessimilter.toml /etc/pessimilter
		rm -rf /var/spool/postfix/pessimilter; systemctl restart pessimilter`
	// A reload would leave old processes that answer with the old settings for a moment.
	restartPostfix = "touch -d '-1 min' /etc/postfix/*.cf; systemctl reset-failed; systemctl restart postfix@-"
)

func listenOn(socket string) string {
	return `printf '[milter]\nlisten = "` + socket + `"\n' >` + configFile + "; systemctl restart pessimilter; "
}

// Each fault is judged by Postfix itself, and mended with the commands that doctor prints.
func TestDoctorFindsFaultsAndItsFixesWork(t *testing.T) {
	machine := bootWithPackage(t)
	machine.run(scanLocalMail + "; cp -a /etc/postfix/main.cf /etc/postfix/master.cf " + configFile + " /root")
	for _, c := range []struct{ name, breakage, finding, byHand string }{
		{name: "relative path without chroot", breakage: unchroot},
		{name: "absolute path without chroot", breakage: unchroot + "postconf -e smtpd_milters=unix:/var/spool/postfix/pessimilter/milter.sock"},
		{name: "path from the chroot", breakage: "postconf -e 'smtpd_milters={ local:/pessimilter/milter.sock, connect_timeout=5s }'"},
		{name: "TCP", breakage: listenOn("inet:127.0.0.1:7357") + "postconf -e smtpd_milters=inet:127.0.0.1:7357"},

		{name: "no milter", breakage: "postconf -X smtpd_milters", finding: "does not name the daemon's socket"},
		{name: "absolute path in the chroot", breakage: "postconf -e smtpd_milters=unix:/var/spool/postfix/pessimilter/milter.sock", finding: "is chrooted"},
		{name: "chroot's path without chroot", breakage: unchroot + "postconf -e smtpd_milters=unix:/pessimilter/milter.sock", finding: "means /pessimilter/milter.sock"},
		{name: "misspelt socket", breakage: "postconf -e smtpd_milters=unix:pessimilter/milter.socket", finding: "milter.socket"},
		{name: "wrong port", breakage: listenOn("inet:127.0.0.1:7357") + "postconf -e smtpd_milters=inet:127.0.0.1:7375", finding: "inet:127.0.0.1:7357"},
		{name: "override in master.cf", breakage: "postconf -P smtp/inet/smtpd_milters=", finding: "postconf -P"},
		{name: "no_milters", breakage: "postconf -e receive_override_options=no_milters", finding: "turns milters off"},
		{name: "folder of the wrong group", breakage: "chgrp pessimilter /var/spool/postfix/pessimilter; systemctl restart pessimilter", finding: "shuts out the user postfix"},
		{name: "daemon stopped", breakage: "systemctl stop pessimilter", finding: "nothing listens"},
		{name: "model of root's", breakage: "chown root /var/lib/pessimilter/model; systemctl restart pessimilter", finding: "shuts out the user pessimilter"},
		{name: "model damaged", breakage: "truncate -s 999 /var/lib/pessimilter/model; systemctl restart pessimilter", finding: "FAIL  model"},
		{
			name: "socket mode", finding: "Remove socket_mode", byHand: ": >" + configFile,
			breakage: `printf '[milter]\nsocket_mode = "0600"\n' >` + configFile + "; systemctl restart pessimilter",
		},
		{
			name: "socket outside the chroot", finding: "inside the chroot", byHand: ": >" + configFile,
			breakage: listenOn("unix:/run/pessimilter/milter.sock") + "postconf -e smtpd_milters=unix:/run/pessimilter/milter.sock",
		},
		{
			name: "link out of the chroot", finding: "inside the chroot", byHand: ": >" + configFile,
			breakage: listenOn("unix:/run/pessimilter/milter.sock") + "ln -s /run/pessimilter/milter.sock /var/spool/postfix/pessimilter/link; postconf -e smtpd_milters=unix:pessimilter/link",
		},
		{
			name: "socket of the daemon's group", finding: "usermod",
			breakage: unchroot + listenOn("unix:/run/pessimilter/milter.sock") + "postconf -e smtpd_milters=unix:/run/pessimilter/milter.sock",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := machine.in(t)
			defer h.run(restore)
			h.run(c.breakage + "\n" + restartPostfix)
			if c.finding != "" {
				if mail := h.deliver("ham"); strings.Contains(mail, "score=") {
					t.Fatalf("that broke nothing:\n%s", mail)
				}
				report, err := h.try("pessimilter doctor")
				if err == nil || !strings.Contains(report, c.finding) {
					t.Fatalf("want a failure with %q, got %v:\n%s", c.finding, err, report)
				}
				h.run(c.byHand)
				for _, fix := range fixCommand.FindAllStringSubmatch(report, -1) {
					h.run(fix[1])
				}
				h.run(restartPostfix)
			}
			h.expect("pessimilter doctor", "All is well.")
			h.expectFiltering()
		})
	}

	machine.run("postconf -X milter_default_action; systemctl stop pessimilter-train.timer")
	machine.expect("pessimilter doctor", "No problem, and 2 warnings.")
}

func TestDoctorReadsARealSendmailConfiguration(t *testing.T) {
	daemon := harness.NewDaemon(t)
	daemon.Run("learn", "--ham", built("mail/ham"))
	daemon.Run("learn", "--spam", built("mail/spam"))
	daemon.Run("train")
	for _, socket := range []config.Socket{daemon.Socket, {Network: "tcp", Address: "[::1]:" + harness.FreePort(t)}} {
		daemon.Socket = socket
		daemon.Start()
		sendmail := harness.StartSendmail(t, harness.MTAOptions{Milter: socket})
		report := daemon.Run("doctor", "--listen", socket.String(), "--sendmail", filepath.Join(sendmail.Folder, "sendmail.cf"))
		if !strings.Contains(report, "the filter pessimilter can reach the daemon") || !strings.Contains(report, "with F=T") {
			t.Errorf("on %s:\n%s", socket, report)
		}
		daemon.Stop()
	}
}
