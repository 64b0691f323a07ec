package milter

import (
	"net"
	"net/netip"
	"net/textproto"

	wire "github.com/emersion/go-milter"
)

// session is go-milter's handler for one connection, which may carry many messages.
type session struct {
	server  *Server
	agreed  *agreement
	client  netip.Addr // set by conn; not valid for local submissions
	message message
}

// current returns the message under way. A peer that leaves out MAIL starts one all the same.
func (s *session) current() *message {
	if s.message.policy == nil {
		s.message.begin(s.server, s.client)
	}
	return &s.message
}

func (s *session) Connect(string, string, uint16, net.IP, *wire.Modifier) (wire.Response, error) {
	return s.agreed.proceed(wire.CodeConn)
}

func (s *session) Helo(string, *wire.Modifier) (wire.Response, error) {
	return s.agreed.proceed(wire.CodeHelo)
}

func (s *session) MailFrom(sender string, m *wire.Modifier) (wire.Response, error) {
	s.message.reset() // Sendmail sends no ABORT between messages
	s.current().setSender(sender, m.Macros["{auth_authen}"] != "")
	s.noteQueueID(m)
	return s.agreed.proceed(wire.CodeMail)
}

func (s *session) RcptTo(recipient string, _ *wire.Modifier) (wire.Response, error) {
	s.current().addRecipient(recipient)
	return s.agreed.proceed(wire.CodeRcpt)
}

func (s *session) Header(name, value string, m *wire.Modifier) (wire.Response, error) {
	clear(m.Headers) // go-milter's copy would grow without bound
	s.current().addHeader(name, value)
	return s.agreed.proceed(wire.CodeHeader)
}

func (s *session) Headers(_ textproto.MIMEHeader, m *wire.Modifier) (wire.Response, error) {
	s.current().keep("\r\n")
	s.noteQueueID(m)
	return s.agreed.proceed(wire.CodeEOH)
}

func (s *session) BodyChunk(chunk []byte, _ *wire.Modifier) (wire.Response, error) {
	s.current().addBody(chunk)
	return s.agreed.proceed(wire.CodeBody)
}

// Body is called at the end of the message.
func (s *session) Body(m *wire.Modifier) (wire.Response, error) {
	message := s.current()
	defer message.reset()
	s.noteQueueID(m)
	result := s.server.examine(message)
	response, err := (&editor{m, s.agreed}).apply(message, &result)
	if err == nil {
		s.server.report(message, &result)
	}
	return response, err
}

func (s *session) Abort(*wire.Modifier) error {
	s.message.reset()
	return nil
}

// noteQueueID is called at several steps, as each macro packet replaces the last
// and MTAs differ in when they know the ID.
func (s *session) noteQueueID(m *wire.Modifier) {
	if id := m.Macros["i"]; id != "" {
		s.message.queueID = id
	}
}
