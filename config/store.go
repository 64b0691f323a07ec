package config

import "strings"

// Store says where the corpus is kept.
type Store struct {
	URL string `toml:"url" secret:"true" doc:"A postgres:// URL. Empty means SQLite in the state folder."`
}

func (s Store) validate(v *validator) {
	scheme, _, _ := strings.Cut(s.URL, "://")
	v.require(s.URL == "" || scheme == "postgres" || scheme == "postgresql", "url", "must start with postgres://, or be empty for SQLite")
}
