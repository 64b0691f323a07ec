// Package milter holds sessions with an MTA and turns verdicts into headers and
// actions. Whatever goes wrong with a scan, the message is let through.
package milter

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	wire "github.com/emersion/go-milter"

	"pessimilter/config"
	"pessimilter/filter"
	"pessimilter/milter/traffic"
)

const (
	// An MTA holds back the commands that need no reply, so a connection that looks
	// idle may be in mid-message. It gets idleGrace to show that.
	idleGrace = 2 * time.Second
	// DrainTimeout is how long messages under way may take once the server is to stop.
	DrainTimeout = 30 * time.Second

	acceptPause   = 100 * time.Millisecond
	modelInterval = time.Second
	saveInterval  = time.Minute
)

// Server filters mail for any number of MTA connections.
type Server struct {
	log      *slog.Logger
	state    string
	policy   atomic.Pointer[policy]
	model    *liveModel
	lanes    lanes
	traps    *trapQueue
	traffic  *traffic.Counter
	metrics  *metrics
	stopping atomic.Bool

	slots chan struct{} // holds a token for each open connection
	open  sync.WaitGroup
	mutex sync.Mutex
	conns map[*conn]struct{}
}

// NewServer loads the model from the state folder, if there is one.
func NewServer(settings config.Config, options filter.Options, traps TrapSink, log *slog.Logger) *Server {
	s := &Server{
		log:     log,
		state:   settings.State,
		lanes:   newLanes(),
		traffic: traffic.NewCounter(settings.State),
		slots:   make(chan struct{}, settings.Milter.MaxConnections),
		conns:   map[*conn]struct{}{},
	}
	s.model = &liveModel{path: filter.ModelPath(settings.State), log: log}
	s.metrics = newMetrics(s)
	s.traps = newTrapQueue(traps, s.metrics, log)
	s.Reload(settings, options)
	return s
}

// Reload applies new settings to the messages that start from now on, and looks
// at the model file at once. The state folder and the number of connections stay.
func (s *Server) Reload(settings config.Config, options filter.Options) {
	s.policy.Store(newPolicy(settings, options))
	s.model.refresh()
}

// Serve filters until ctx ends. Then it closes the listener, lets messages under
// way finish, and saves what it has counted and trapped. Call it once.
func (s *Server) Serve(ctx context.Context, listener net.Listener) {
	drained := make(chan struct{})
	var background sync.WaitGroup
	background.Go(func() { every(modelInterval, drained, s.model.refresh) })
	background.Go(func() { every(saveInterval, drained, s.saveTraffic) })
	background.Go(func() { s.traps.run(drained) })
	background.Go(func() { s.accept(ctx, listener); s.drain(); close(drained) })
	<-ctx.Done()
	s.stopping.Store(true)
	listener.Close()
	background.Wait()
	s.saveTraffic()
}

func every(interval time.Duration, stop <-chan struct{}, do func()) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			do()
		case <-stop:
			return
		}
	}
}

func (s *Server) saveTraffic() {
	if err := s.traffic.Save(); err != nil {
		s.log.Warn("the daily counts were not saved", "error", err)
	}
}

// accept replaces go-milter's own loop, which ends at the first error and cannot drain.
func (s *Server) accept(ctx context.Context, listener net.Listener) {
	for {
		select {
		case s.slots <- struct{}{}:
		case <-ctx.Done():
			return
		}
		socket, err := listener.Accept()
		if err == nil {
			s.start(socket)
			continue
		}
		<-s.slots
		if errors.Is(err, net.ErrClosed) {
			return
		}
		s.log.Error("cannot accept a connection", "error", err)
		time.Sleep(acceptPause) // most likely out of file descriptors, which passes
	}
}

// start gives the connection a go-milter server of its own. That keeps one handler
// for the whole connection, where go-milter would ask for a new one after each message.
func (s *Server) start(socket net.Conn) {
	c := newConn(s, socket)
	s.open.Add(1)
	s.mutex.Lock()
	s.conns[c] = struct{}{}
	s.mutex.Unlock()
	server := wire.Server{NewMilter: func() wire.Milter { return &c.session }}
	server.Serve(&oneConn{c}) // returns at once, leaving the session running
}

func (s *Server) forget(c *conn) {
	s.mutex.Lock()
	delete(s.conns, c)
	s.mutex.Unlock()
	<-s.slots
	s.open.Done()
}

func (s *Server) drain() {
	idle := time.AfterFunc(idleGrace, func() { s.eachConn((*conn).closeWhenIdle) })
	defer idle.Stop()
	late := time.AfterFunc(DrainTimeout, func() { s.eachConn(func(c *conn) { c.Conn.Close() }) })
	defer late.Stop()
	s.open.Wait()
}

func (s *Server) eachConn(do func(*conn)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for c := range s.conns {
		do(c)
	}
}

// oneConn is a listener that yields a single connection.
type oneConn struct{ conn net.Conn }

func (l *oneConn) Accept() (net.Conn, error) {
	conn := l.conn
	if l.conn = nil; conn == nil {
		return nil, net.ErrClosed
	}
	return conn, nil
}

func (*oneConn) Close() error   { return nil }
func (*oneConn) Addr() net.Addr { return nil }
