package trainer

import "pessimilter/trainer/solve/lm"

// MinMessages is how many messages of each class training needs.
const MinMessages = 50

const (
	// minDistinct is how many of them must be neither near copies nor doubted, so that every fold has some.
	minDistinct = 15

	// folds is into how many parts the mail is cut to score it held out. With more, each
	// fold's model is more like the published one, and training takes longer.
	folds = 5
	// Once this many messages of each class have been held out, the other folds would add nothing but time.
	enoughHeldOut = 2000
	// From largeCorpus messages on, half of the mail is plenty to judge the other half's labels by.
	largeCorpus = 20000

	// An update gives way to a full training if more than mostMoved of a class's scores worsen by over farMove
	// points. Wider limits spare more full trainings, and let a model drift further from what the gate has seen.
	mostMoved = 0.01
	farMove   = 1

	// enoughBulk is how many different wanted newsletters and receipts end the second look at such mail.
	// With fewer, a new shop's mail is flagged more often; with more, spam that looks like it stays unsure for longer.
	enoughBulk = 20

	// impostorWeight, in the unit of a model's weights, adds about two points to a passage of mail that claims
	// a domain which always authenticates, and does not. More would flag honest mail that a forwarder has broken.
	impostorWeight = 15
)

var (
	// exactly stops at the paper's ‖Φ‖² < 1e-8. The reduced problem is convex and takes about ten steps.
	exactly = lm.Settings{Tolerance: 1e-8, MaxSteps: 200}
	// closely is for a large corpus, whose Φ sums up that much more mail. Going on to 1e-8 takes half as long
	// again, and moves no score by a hundredth of a point.
	closely = lm.Settings{Tolerance: 1e-4, MaxSteps: 200}
	// roughly is enough for the models of folds, of which only the scores are kept.
	roughly = lm.Settings{Tolerance: 1e-2, MaxSteps: 100}
	// judging is for the models that doubt labels. Their last steps polish scores that are far from any doubt.
	judging = lm.Settings{Tolerance: 1e-2, LeastGain: 0.005, MaxSteps: 100}
)
