package trainer

import (
	"cmp"

	"pessimilter/filter"
)

// Tuning holds the settings of the anchored game that differ from site to site.
type Tuning struct {
	Penalty  Penalties `json:"penalty"`
	Bound    float64   `json:"bound"`    // the weight past which the penalty grows steeply
	Strength float64   `json:"strength"` // the loss on a spam that the spammer edited, against a real one
	Price    float64   `json:"price"`    // of the spammer's edits: the lower, the more it makes
	Forgery  float64   `json:"forgery"`  // the loss on a spam with a forged header, against a real one
}

// Penalties are the strengths of the L2 penalty, by kind of token.
type Penalties struct {
	Word      float64 `json:"word"`
	Subject   float64 `json:"subject"`
	Link      float64 `json:"link"`
	Sender    float64 `json:"sender"`
	Header    float64 `json:"header"`
	Structure float64 `json:"structure"`
}

// startingTuning is where the choice starts, and what it falls back on as far as the mail says nothing.
var startingTuning = Tuning{
	Penalty:  Penalties{Word: 0.006, Subject: 0.0025, Link: 0.015, Sender: 0.015, Header: 0.015, Structure: 0.01},
	Bound:    1.5,
	Strength: 0.03,
	Price:    0.25,
	Forgery:  0.3,
}

// values lists the settings, all of which are positive.
func (t *Tuning) values() []*float64 {
	p := &t.Penalty
	return []*float64{&p.Word, &p.Subject, &p.Link, &p.Sender, &p.Header, &p.Structure, &t.Bound, &t.Strength, &t.Price, &t.Forgery}
}

// over fills the settings that are 0 from a base.
func (t Tuning) over(base Tuning) Tuning {
	for i, value := range t.values() {
		*value = cmp.Or(*value, *base.values()[i])
	}
	return t
}

func (p *Penalties) of(kind filter.Kind) float64 {
	// Tricks are few and rare, like words, and held at their starting weight as firmly.
	return [filter.Kinds]float64{p.Word, p.Subject, p.Link, p.Sender, p.Header, p.Structure, startingTuning.Penalty.Word}[kind]
}
