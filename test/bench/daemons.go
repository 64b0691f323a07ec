package main

import (
	"context"
	"fmt"
	"os"

	"pessimilter/test/nameserver"
)

// server is a running filter, with the processes that work for it.
type server struct {
	daemons []*daemon
	helpers []*daemon // that outlive it
	// These are its Unix sockets.
	milter, http, spamd string
}

func (s *server) stop() {
	for _, d := range s.daemons {
		d.stop()
	}
}

// timeDaemons compares our daemon with Rspamd, first without the checks of the sender and then with them.
func (b *bench) timeDaemons(ctx context.Context) error {
	if err := b.makeCorrections(ctx); err != nil {
		return err
	}
	names, err := nameserver.Listen()
	if err != nil {
		return err
	}
	defer names.Close()
	if b.hasRspamd {
		redis, err := b.startRedis(ctx)
		if err != nil {
			return err
		}
		defer redis.stop()
		b.redis = redis
	}
	if err := b.timeContentAlone(ctx, names); err != nil {
		return err
	}
	return b.timeSenderChecks(ctx, names)
}

// makeCorrections reports a few messages, since a daemon that remembers nothing looks nothing up.
func (b *bench) makeCorrections(ctx context.Context) error {
	const reports = 10
	for _, class := range classes {
		files := b.files[class][:min(reports, len(b.files[class]))]
		learn := b.pessimilter(ctx, ourState, append([]string{"learn", "--" + class, "--user", recipient}, files...)...)
		if _, _, err := timed(learn); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) timeContentAlone(ctx context.Context, names *nameserver.Server) error {
	ours, peer, err := b.startBoth(ctx, names, false)
	if err != nil {
		return err
	}
	defer ours.stop()
	defer peer.stop()
	if b.hasRspamd {
		if err := b.teachRspamd(ctx); err != nil {
			return err
		}
	}
	mail, err := readMail(b.path("mail"))
	if err != nil {
		return err
	}
	ourMilter := route{ours, byMilter(ours.milter, "whole=")}
	peerMilter := route{peer, byMilter(peer.milter)}
	if err := b.compareMilters(ctx, "milter", mail, ourMilter, peerMilter); err != nil {
		return err
	}
	if b.unlearned != "" {
		other, err := readMail(b.unlearned)
		if err != nil {
			return err
		}
		b.note("The unlearned mail is %d messages.", len(other))
		if err := b.compareMilters(ctx, "milter, unlearned mail", other, ourMilter, peerMilter); err != nil {
			return err
		}
	}
	if err := b.timeSocketAlone(ctx, mail, peerMilter); err != nil {
		return err
	}
	checkv2 := route{ours, byHTTP(ours.http, "PESSIMILTER_")}
	spamd := route{ours, bySpamd(ours.spamd)}
	found, err := b.race(ctx, "/checkv2 and spamd", mail, checkv2, spamd, route{peer, byHTTP(peer.http, `"score"`)})
	if err != nil {
		return err
	}
	b.add("/checkv2: messages per CPU-second (Rspamd)", found[0].rates, found[2].rates, timesPeer(8))
	b.add("spamd: messages per CPU-second (Rspamd's /checkv2)", found[1].rates, found[2].rates, timesPeer(8))
	return nil
}

// timeSocketAlone shows the ratio that a scan without any cost would reach.
func (b *bench) timeSocketAlone(ctx context.Context, mail [][]byte, peerRoute route) error {
	const name = "milter that only receives and logs the mail"
	settings := fmt.Sprintf("dns.resolver = 'off'\nhistory.keep = '0s'\nallow.networks = [%q]\n", clientIP)
	idle, err := b.startOurs(ctx, "idle", settings)
	if err != nil {
		return err
	}
	defer idle.stop()
	found, err := b.race(ctx, name, mail, route{idle, byMilter(idle.milter)}, peerRoute)
	if err != nil {
		return err
	}
	b.add(name+": messages per CPU-second (Rspamd, scanning)", found[0].rates, found[1].rates, goal{})
	return nil
}

func (b *bench) compareMilters(ctx context.Context, name string, mail [][]byte, ourRoute, peerRoute route) error {
	found, err := b.race(ctx, name, mail, ourRoute, peerRoute)
	if err != nil {
		return err
	}
	ours, peer := found[0], found[1]
	b.add(name+": messages per CPU-second (Rspamd)", ours.rates, peer.rates, timesPeer(8))
	b.add(name+": median, ms", ours.median, peer.median, goal{})
	b.add(name+": 99th percentile, ms", ours.slowest, peer.slowest, shareOfPeer(0.25))
	b.add(name+": peak resident MiB, largest process", ours.peak, peer.peak, under(50))
	return nil
}

func (b *bench) timeSenderChecks(ctx context.Context, names *nameserver.Server) error {
	mail, err := readMail(b.path("mail"))
	if err != nil {
		return err
	}
	for i := range mail {
		mail[i], err = signedAsOurs(mail[i])
		if err != nil {
			return err
		}
	}
	ours, peer, err := b.startBoth(ctx, names, true)
	if err != nil {
		return err
	}
	defer ours.stop()
	defer peer.stop()
	if b.hasRspamd {
		// Its milter does not say what it has checked.
		passes := byHTTP(peer.http, "R_SPF_ALLOW", "R_DKIM_ALLOW", "DMARC_POLICY_ALLOW")
		if err := passes(mail[0])(); err != nil {
			return err
		}
	}
	const name = "milter with SPF, DKIM and DMARC"
	found, err := b.race(ctx, name, mail,
		route{ours, byMilter(ours.milter, "whole=", "spf=pass", "dkim=pass", "dmarc=pass")},
		route{peer, byMilter(peer.milter)})
	if err != nil {
		return err
	}
	b.add(name+": messages per CPU-second (Rspamd)", found[0].rates, found[1].rates, timesPeer(5))
	return nil
}

// startBoth gives a peer without daemons if Rspamd is not installed. The caller stops both.
func (b *bench) startBoth(ctx context.Context, names *nameserver.Server, checks bool) (ours, peer *server, err error) {
	resolver := "off"
	if checks {
		resolver = names.Address
	}
	ours, err = b.startOurs(ctx, ourState, fmt.Sprintf("dns.resolver = %q\n", resolver))
	if err != nil || !b.hasRspamd {
		return ours, &server{}, err
	}
	peer, err = b.startRspamd(ctx, names.Address, checks)
	if err != nil {
		ours.stop()
	}
	return ours, peer, err
}

// startOurs leaves all at its default but the sockets and the given lines of settings.
func (b *bench) startOurs(ctx context.Context, state, more string) (*server, error) {
	s := &server{milter: b.path(state + ".milter"), http: b.path(state + ".http"), spamd: b.path(state + ".spamd")}
	settings := fmt.Appendf(nil, "%smilter.listen = %q\nrspamd.listen = %q\nspamd.listen = %q\n",
		more, "unix:"+s.milter, "unix:"+s.http, "unix:"+s.spamd)
	if err := os.WriteFile(b.path(state+".toml"), settings, 0o600); err != nil {
		return nil, err
	}
	serve, err := startDaemon(ctx, b.pessimilter(ctx, state, "serve", "--config", b.path(state+".toml")), s.milter)
	s.daemons = []*daemon{serve}
	return s, err
}
