package config

import "github.com/BurntSushi/toml"

// Load reads the file at path over the defaults. An empty path gives the defaults.
func Load(path string) (Config, error) {
	settings := Default()
	if path == "" {
		return settings, nil
	}
	_, err := toml.DecodeFile(path, &settings)
	return settings, err
}
