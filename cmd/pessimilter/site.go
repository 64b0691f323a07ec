package main

import (
	"cmp"
	"fmt"
	"strings"

	"pessimilter/config"
	"pessimilter/filter"
)

// site is what every command starts from: the settings, with the flags laid over them.
type site struct {
	configFlag, stateFlag string
	listenFlag            config.Socket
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
	if strings.HasPrefix(settings.State, "~") {
		return fmt.Errorf("the state folder %q begins with a ~ that no shell has expanded; write the full path", settings.State)
	}
	settings.Milter.Listen = cmp.Or(s.listenFlag, settings.Milter.Listen)
	s.config = settings
	return nil
}

// filterOptions gives the settings that bear on tokens, which training and serving must share.
func (s *site) filterOptions() filter.Options {
	return filter.Options{TrustedAuthServers: s.config.Filter.TrustedAuthServers, SubjectTag: s.config.Milter.SubjectTag}
}
