package config

// Store says where the corpus is kept.
type Store struct {
	URL string `toml:"url" doc:"A postgres:// URL. Empty means SQLite in the state folder."`
}
