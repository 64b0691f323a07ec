// Package game sets up the default training method: which rows of mail enter the loss, what the modelled
// spammer may do to them, and the penalty. Package anchored holds the mathematics that solves it.
package game

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"pessimilter/filter"
	"pessimilter/trainer/dataset"
	"pessimilter/trainer/internal/parallel"
	"pessimilter/trainer/solve/anchored"
	"pessimilter/trainer/solve/lm"
)

// Game is the part of the problem on one training set that no setting changes.
type Game struct {
	set *TrainingSet

	whole     [2]*Rows // by class
	excerpts  [2]*Rows // by class
	forged    *Rows    // excerpts of spam under the header of a ham
	impostors *Rows    // openings of spam under a header that earns nothing
	edited    *Rows    // the spam that the spammer edits; half of it has such a header
	empty     *Rows    // a ham without any known token
	worstHam  *Rows    // filled once there are weights to find the worst passages by
	spammer   *anchored.Follower

	// A token's penalty is its kind's times its penaltyFactor, and draws the weight toward its centre.
	penaltyFactor, centre []float64
}

// NewPlain returns a game of the real messages alone, which is logistic regression.
func NewPlain(set *TrainingSet) *Game {
	tokens := len(set.Tokens)
	ham, spam := set.Count()
	g := &Game{
		set:           set,
		whole:         [2]*Rows{newRowsFor(ham, tokens, false), newRowsFor(spam, tokens, true)},
		penaltyFactor: make([]float64, tokens),
		centre:        make([]float64, tokens),
	}
	for i := range set.Samples {
		sample := &set.Samples[i]
		g.whole[sample.Class()].AddWhole(&sample.Document, set.Weights[i])
	}
	for id, token := range set.Tokens {
		rarity := set.rarity(id) / typicalRarity
		g.penaltyFactor[id] = math.Pow(rarity, rarityExponent)
		share := bayesShare
		if kind := set.Kinds[id]; kind == filter.KindHeader || kind == filter.KindStructure {
			share = bayesShareOfPacks
		}
		g.centre[id] = share * set.logOdds(id)
		if set.Kinds[id] == filter.KindTrick && slices.Contains(filter.Tricks, token) {
			g.centre[id] = trickWeight
		}
	}
	return g
}

// New returns the whole game, with excerpts, forged headers and the spammer. The set must hold some ham.
func New(set *TrainingSet) *Game {
	tokens := len(set.Tokens)
	g := NewPlain(set)
	ham, spam := set.Count()
	excerpts := excerptsFor(ham + spam)
	g.excerpts = [2]*Rows{newRowsFor(excerpts*ham, tokens, false), newRowsFor(excerpts*spam, tokens, true)}
	g.forged = newRowsFor(spam, tokens, true)
	g.impostors = newRowsFor(spam, tokens, true)
	g.edited = newRowsFor(spam, tokens, true)
	g.worstHam = newRowsFor(ham, tokens, false)
	g.empty = NewRows(tokens, false)
	g.empty.AddWhole(&filter.Document{}, set.total[dataset.Ham])
	g.spammer = newSpammer(set)

	forger := NewForger(set.Dataset)
	parallel.Each(len(g.whole), func(class int) { g.addVariants(class, forger) })
	return g
}

// addVariants adds the rows that are drawn at random from the messages of one class.
func (g *Game) addVariants(class int, forger *Forger) {
	var stream rand.PCG
	random := rand.New(&stream)
	var buffer filter.Document
	for i := range g.set.Samples {
		sample := &g.set.Samples[i]
		if sample.Class() != class {
			continue
		}
		stream.Seed(g.set.Seed, g.set.streamOf(sample))
		document := sample.InOrder(&buffer)
		addExcerpts(g.excerpts[class], document, excerptsFor(len(g.set.Samples)), g.set.Weights[i], random)
		if sample.Spam {
			forged := forger.Forge(document, random)
			g.addForged(document, &forged, g.set.Weights[i], random)
		}
	}
}

func excerptsFor(messages int) int {
	if messages >= manyMessages {
		return excerptsOfMany
	}
	return excerptsOfFew
}

// addExcerpts spreads their lengths evenly on a logarithmic scale.
func addExcerpts(rows *Rows, document *filter.Document, excerpts int, weight float64, random *rand.Rand) {
	for k := range excerpts {
		words := 2 * math.Pow(longestExcerpt/2, (float64(k)+random.Float64())/float64(excerpts))
		rows.AddPassage(document, excerpt(document.Text, int(words), random), weight/float64(excerpts))
	}
}

func (g *Game) addForged(spam, forged *filter.Document, weight float64, random *rand.Rand) {
	// Half of the spam that the spammer edits has a forged header too.
	// Otherwise the learner would answer the edits by leaning on the header alone.
	if random.IntN(2) == 0 {
		g.edited.AddWhole(forged, weight)
	} else {
		g.edited.AddWhole(spam, weight)
	}
	g.forged.AddPassage(forged, excerpt(forged.Text, filter.PassageWords, random), weight)

	// Under a real sender's whole header, the opening is all that speaks against a spam.
	words := shortestOpening * math.Pow(longestOpening/shortestOpening, random.Float64())
	opening := filter.NewPassage(filter.OwnOpening, 0, min(len(spam.Text), int(words)))
	opening.Doubted = filter.InContext | filter.AsTrick
	g.impostors.AddPassage(spam, opening, weight)
}

// excerpt picks a stretch of text with that many words, or all of a shorter text.
func excerpt(text []int32, words int, random *rand.Rand) *filter.Passage {
	from := random.IntN(max(1, len(text)-words))
	to := from
	for ; to < len(text) && words > 0; to++ {
		if text[to] != filter.LineEnd {
			words--
		}
	}
	return filter.NewPassage(filter.ShownPhrases, from, to)
}

// Under returns the problem to solve under some settings.
func (g *Game) Under(tuning Tuning) *anchored.Game {
	groups := []anchored.Group{
		{Rows: g.whole[dataset.Ham].Rows, Share: 1},
		{Rows: g.whole[dataset.Spam].Rows, Share: 1},
	}
	if g.spammer != nil {
		spammer := *g.spammer
		spammer.Price = tuning.Price
		groups = append(groups,
			anchored.Group{Rows: g.edited.Rows, Share: tuning.Strength, Follower: &spammer},
			anchored.Group{Rows: g.excerpts[dataset.Ham].Rows, Share: hamExcerptShare},
			anchored.Group{Rows: g.excerpts[dataset.Spam].Rows, Share: spamExcerptShare},
			anchored.Group{Rows: g.forged.Rows, Share: tuning.Forgery},
			anchored.Group{Rows: g.impostors.Rows, Share: impostorShare},
			anchored.Group{Rows: g.empty.Rows, Share: emptyShare},
			anchored.Group{Rows: g.worstHam.Rows, Share: worstHamShare})
	}
	return &anchored.Game{Groups: groups, Penalty: g.Penalty(tuning)}
}

// roughly is the accuracy at which the worst passages of ham are settled.
var roughly = lm.Settings{Tolerance: 1e-2, LeastGain: 0.01, MaxSteps: 100}

// Solve moves the answer to the solution. Unless the set has a rough answer, it plays the whole game roughly to give
// it one. It adds each ham's worst passage under those weights, and then plays the game out. Call it once.
func (g *Game) Solve(ctx context.Context, tuning Tuning, answer Answer, settings lm.Settings) lm.Result {
	if g.spammer == nil {
		return g.Under(tuning).Solve(ctx, answer, settings)
	}
	var first lm.Result
	if g.set.Rough == nil {
		first = g.Under(tuning).Solve(ctx, answer, roughly)
		g.set.Rough = slices.Clone(answer)
	}
	g.addWorstHam(g.set.Start(g.set.Rough))
	result := g.Under(tuning).Solve(ctx, answer, settings)
	result.Steps += first.Steps
	result.Products += first.Products
	result.History = append(first.History[:first.Steps], result.History...)
	return result
}

// addWorstHam scores the mail in pieces on every core, and joins their rows in order.
func (g *Game) addWorstHam(answer Answer) {
	const pieceSize = 1000
	weights := answer.ModelWeights(1)
	pieces := make([]*Rows, len(g.set.Samples)/pieceSize+1)
	parallel.Each(len(pieces), func(piece int) {
		var scorer filter.Scorer
		var buffer filter.Document
		pieces[piece] = NewRows(len(weights), false)
		for i := piece * pieceSize; i < min(len(g.set.Samples), (piece+1)*pieceSize); i++ {
			if sample := &g.set.Samples[i]; !sample.Spam {
				document := sample.InOrder(&buffer)
				scores := scorer.Score(document, weights, &MarginScoring)
				pieces[piece].AddPassage(document, &scores.Worst, g.set.Weights[i])
			}
		}
	})
	for _, rows := range pieces {
		g.worstHam.addAll(rows)
	}
}
