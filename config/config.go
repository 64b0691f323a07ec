// Package config turns a TOML file into validated settings.
package config

// DefaultState is where the corpus and the model live unless configured.
const DefaultState = "/var/lib/pessimilter"

// Config is the whole configuration. Every key is optional.
type Config struct {
	State  string `toml:"state" doc:"Folder that holds the corpus and the model."`
	Store  Store  `toml:"store"`
	Filter Filter `toml:"filter"`
	Train  Train  `toml:"train"`
}

// Default returns the settings that hold when there is no file.
func Default() Config {
	return Config{State: DefaultState, Train: defaultTrain()}
}
