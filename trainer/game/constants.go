package game

import "pessimilter/filter"

// These were chosen on splits of the training mail that the manual's page on accuracy describes.
const (
	// freeAdditions is how many words the spammer adds for nothing, and freeKeep the share of its own that
	// it keeps. A spammer with more freedom makes the model harder to game, and worse on honest mail.
	freeAdditions = 15
	freeKeep      = 0.97
	// The same for header, structure and links: a token is free at freeForgery times its rate in ham.
	// These are dear, since a spammer who got them cheaply would teach the model to ignore honest headers.
	freeForgery      = 0.00003
	freeKeepOfHeader = 0.99999

	// An impostor's opening has this many words, and weighs impostorShare of a real spam.
	// More weight catches more spam under a copied header, and flags more terse ham.
	shortestOpening = 40
	longestOpening  = 240
	impostorShare   = 0.01
	// A domain always authenticates once enoughProofs different hams have proven it, and none has failed to.
	enoughProofs = 3

	// Passages are judged alone, so each message also teaches through a few excerpts, of 2 to
	// longestExcerpt words. They are a sample of all its passages. More excerpts cost time and memory,
	// and from manyMessages on, half as many of each are a large enough sample.
	excerptsOfFew  = 4
	excerptsOfMany = 2
	manyMessages   = 20000
	longestExcerpt = 40
	// These weigh the loss on a message's excerpts, and on a ham's worst passage, against that on the whole
	// of it. More weight on ham flags fewer long hams, and lets more padded spam through.
	hamExcerptShare  = 0.5
	spamExcerptShare = 1
	worstHamShare    = 0.5

	// A ham without any known token weighs emptyShare of all ham. It holds down the bias, which the threshold
	// must stay above. With more, the model ranks worse; with less, the bias can lift the threshold into the spam.
	emptyShare = 0.003

	// The penalty draws a weight toward this share of its naive Bayes value. Tokens that the loss has no
	// more need of then still count when the others drift away. A larger share helps padding get through.
	// Tokens of header and structure come in packs that all say the same, and so they get less.
	bayesShare        = 0.3
	bayesShareOfPacks = 0.15
	// trickWeight is where the weight of filter.Tricks starts, since a site's own spam may not show them yet.
	trickWeight = 10
	// A token of typicalRarity gets its kind's penalty. Commoner tokens get more, by the power
	// rarityExponent, because they drift and any sender can use them.
	typicalRarity  = 5
	rarityExponent = -1.5

	// A family of n near copies weighs as much as √n messages, up to heaviestFamily.
	// A higher limit catches repeats of a campaign better, and lets one flood bend the model.
	heaviestFamily = 6
	// listExponent makes each of a mailing list's n hams weigh n to this power,
	// so that a few busy lists do not define what wanted mail looks like.
	listExponent = -0.25
	// A label weighs the chance that it is right, and a label of spam that chance to the power spamDoubtExponent.
	// Even at half its weight, one ham in Junk gets its sender's mail flagged, while one spam in an inbox costs little.
	spamDoubtExponent = 4
	// leastTrust is what a label weighs however much it is doubted. With more, a lone
	// true correction is learned sooner, and wrong labels do more harm.
	leastTrust = 0.02

	// A word is foreign to the ham if it is foreignRatio times commoner in spam. With a lower ratio, spam in the
	// site's own language begins to look foreign. In a text that is foreign, a word names the language from
	// languageRatio on, since a few quotations and signatures put a language's commonest words into any ham.
	foreignRatio  = 20
	languageRatio = 5
	// leastUseInHam is the weight of ham from which a word counts as used. A doubted label stays below it.
	leastUseInHam = 0.2
)

// MarginScoring finds passages while the weights are still margins, and not yet points.
var MarginScoring = filter.Scoring{Allowance: 0.6, Growth: 0.4, DoubtsHeader: true}

// StartingTuning is where the choice of settings starts, and where it stays as far as the mail says nothing.
var StartingTuning = Tuning{
	Penalty:  ByKind{Word: 0.0025, Subject: 0.005, Link: 0.006, Sender: 0.006, Header: 0.01, Structure: 0.004},
	Box:      ByKind{Word: 4, Subject: 4, Link: 4, Sender: 4, Header: 4, Structure: 4},
	Bound:    1,
	Strength: 0.03,
	Price:    0.25,
	Forgery:  0.3,
}
