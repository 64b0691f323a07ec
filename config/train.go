package config

import (
	"slices"
	"strings"
)

// Train holds the trainer's settings. Zero leaves a setting to the trainer's choice.
type Train struct {
	Method            string  `toml:"method" doc:"Training method: anchored, logreg, sampled, stackelberg or least-squares."`
	FalsePositiveRate float64 `toml:"false_positive_rate" doc:"Share of ham that may score 5.0 or more; 0.001 is one in a thousand."`
	Seed              uint64  `toml:"seed" doc:"Seed of every random choice. The same corpus and seed give the same model."`
}

func defaultTrain() Train {
	return Train{Method: "anchored", FalsePositiveRate: 0.001, Seed: 1}
}

func (t Train) validate(v *validator) {
	methods := []string{"anchored", "logreg", "sampled", "stackelberg", "least-squares"}
	v.require(slices.Contains(methods, t.Method), "method", "must be one of %s", strings.Join(methods, ", "))
	v.require(t.FalsePositiveRate > 0 && t.FalsePositiveRate <= 0.05, "false_positive_rate",
		"must be above 0 and at most 0.05; it is a share, so 0.1%% is 0.001")
}
