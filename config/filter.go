package config

// Filter holds what changes the tokens of a message, in training and in serving alike.
type Filter struct {
	TrustedAuthServers []string `toml:"trusted_auth_servers" doc:"Server names (authserv-id) whose Authentication-Results header counts. List only servers of yours that remove forged copies."`
}
