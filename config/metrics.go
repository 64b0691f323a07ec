package config

// Metrics says where the daemon answers HTTP, if anywhere.
type Metrics struct {
	Listen string `toml:"listen" example:"\"127.0.0.1:9357\"" doc:"HOST:PORT for /metrics and /healthz, which ask for no password. Empty means off. A change needs a restart."`
}

func (m Metrics) validate(v *validator) {
	v.require(m.Listen == "" || isHostPort(m.Listen), "listen", `must be HOST:PORT, as in "127.0.0.1:9357"`)
}
