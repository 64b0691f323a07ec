package config

// Train holds the trainer's settings. Zero leaves a setting to the trainer's choice.
type Train struct {
	Method            string  `toml:"method" doc:"Training method: anchored, logreg, sampled, stackelberg or least-squares."`
	FalsePositiveRate float64 `toml:"false_positive_rate" doc:"Share of ham that may score 5.0 or more; 0.001 is one in a thousand."`
	Seed              uint64  `toml:"seed" doc:"Seed of every random choice. The same corpus and seed give the same model."`
}

func defaultTrain() Train {
	return Train{Method: "anchored", FalsePositiveRate: 0.001, Seed: 1}
}
