package main

import "pessimilter/config"

// site is what every command starts from: the settings, with the flags laid over them.
type site struct {
	configFlag, stateFlag string
	config                config.Config
}

func (s *site) load() error {
	settings, err := config.Load(s.configFlag)
	if err != nil {
		return err
	}
	if s.stateFlag != "" {
		settings.State = s.stateFlag
	}
	s.config = settings
	return nil
}
