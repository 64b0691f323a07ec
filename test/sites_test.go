//go:build integration

package test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/mail"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pessimilter/test/harness"
)

// spoiling makes training mail like that of a real site. It may change the lists that it gets.
type spoiling func(t *testing.T, random *rand.Rand, ham, spam []string) (spoiledHam, spoiledSpam []string)

func shuffled(random *rand.Rand, paths []string) []string {
	random.Shuffle(len(paths), func(i, j int) { paths[i], paths[j] = paths[j], paths[i] })
	return paths
}

func asItIs(_ *testing.T, _ *rand.Rand, ham, spam []string) ([]string, []string) { return ham, spam }

// withWrongLabels makes that percentage of each class mail of the other.
func withWrongLabels(percent int) spoiling {
	return func(_ *testing.T, random *rand.Rand, ham, spam []string) ([]string, []string) {
		intoHam := len(shuffled(random, ham)) * percent / 100
		intoSpam := len(shuffled(random, spam)) * percent / 100
		return slices.Concat(spam[:intoHam], ham[intoSpam:]), slices.Concat(ham[:intoSpam], spam[intoHam:])
	}
}

func only(count int) spoiling {
	return func(_ *testing.T, random *rand.Rand, ham, spam []string) ([]string, []string) {
		return shuffled(random, ham)[:count], shuffled(random, spam)[:count]
	}
}

// withFloods adds 2,400 copies of a machine's report to the ham, and 1,600 of one spam to the spam.
func withFloods(t *testing.T, _ *rand.Rand, ham, spam []string) ([]string, []string) {
	report := "From: root@host.example\nSubject: backup finished\n\nThe nightly backup finished with status ok."
	campaign, err := os.ReadFile(spam[len(spam)/2])
	harness.Must(t, err)
	return append(ham, writeCopies(t, report, 2400)), append(spam, writeCopies(t, string(campaign), 1600))
}

func writeCopies(t *testing.T, text string, count int) (folder string) {
	folder = t.TempDir()
	for i := range count {
		harness.Must(t, os.WriteFile(filepath.Join(folder, fmt.Sprint(i)), fmt.Appendf(nil, "%s\n%d\n", text, i), 0o600))
	}
	return folder
}

// flagged returns the percentage of the mail in a folder of the corpora that is called spam.
func (s trainingSite) flagged(folder ...string) float64 {
	paths := realMail(s.T, folder...)
	return percent(len(s.misjudged("ham", paths)), len(paths))
}

// The limits stand a little above the figures in docs/research/accuracy.md.
func TestTheDefaultVerdictOnSpoiledSites(t *testing.T) {
	type limits struct{ flagged, missed float64 }
	for _, c := range []struct {
		name                string
		spoil               spoiling
		lists, spamassassin limits
	}{
		{"clean", asItIs, limits{0.25, 3}, limits{0.3, 12}},
		// This draw calls the only message of one author spam, so that author's later posts lie at the threshold.
		{"1% wrong labels", withWrongLabels(1), limits{0.25, 4}, limits{1, 14}},
		{"3% wrong labels", withWrongLabels(3), limits{0.35, 6}, limits{0.6, 16}},
		{"floods", withFloods, limits{0.25, 4}, limits{0.4, 14}},
		{"200 of each", only(200), limits{0.35, 7}, limits{0.8, 30}},
		{"55 of each", only(55), limits{0.6, 15}, limits{2, 50}},
	} {
		for _, set := range []struct {
			train, test string
			limits
		}{{"lists/2023", "lists/2024", c.lists}, {"spamassassin/train", "spamassassin/test", c.spamassassin}} {
			t.Run(c.name+"/"+set.train, func(t *testing.T) {
				ham, spam := c.spoil(t, rand.New(rand.NewPCG(1, 1)), realMail(t, set.train, "ham"), realMail(t, set.train, "spam"))
				site := trainedSite(t, map[string][]string{"ham": ham, "spam": spam})
				wantAtMost(t, "ham flagged %", site.flagged(set.test, "ham"), set.flagged)
				wantAtMost(t, "spam missed %", 100-site.flagged(set.test, "spam"), set.missed)
			})
		}
	}
}

func TestRescuedSpamChangesLittle(t *testing.T) {
	site := trainedSite(t, realCorpus(t, "lists/2023"))
	for _, path := range realMail(t, "lists/2024/spam")[:3] {
		site.run("learn", "--ham", "--source", "imapsieve", path)
	}
	site.wantPublished()
	wantAtMost(t, "spam missed %", 100-site.flagged("lists/2024/spam"), 4)
}

// Without the second look, nearly all of these letters are flagged, as these sets have their languages only in spam.
func TestALanguageIsNoCrime(t *testing.T) {
	training := realCorpus(t, "lists/2023")
	phishing := realMail(t, "phishing/spam")
	training["spam"] = append(training["spam"], phishing[:len(phishing)/2]...)
	site := trainedSite(t, training)
	wantAtMost(t, "foreign letters flagged %", site.flagged("everyday/foreign/ham"), 30)
	later := phishing[len(phishing)/2:]
	wantAtMost(t, "later phishing missed %", percent(len(site.misjudged("spam", later)), len(later)), 10)
}

func TestReviewFindsPlantedLabels(t *testing.T) {
	ham, spam := withWrongLabels(1)(t, rand.New(rand.NewPCG(1, 1)), realMail(t, "lists/202[12]/ham"), realMail(t, "lists/202[12]/spam"))
	site := trainingSite{T: t, state: t.TempDir()}
	site.learn("ham", ham...)
	site.learn("spam", spam...)
	var planted []string
	for class, paths := range map[string][]string{"ham": ham, "spam": spam} {
		for _, path := range paths {
			if filepath.Base(filepath.Dir(path)) != class {
				planted = append(planted, messageIDOf(t, path))
			}
		}
	}
	lines := slices.Collect(strings.Lines(site.run("review", "--json")))
	found := 0
	for _, line := range lines[:min(len(lines), 2*len(planted))] {
		var listed struct {
			MessageID string `json:"message_id"`
		}
		harness.Must(t, json.Unmarshal([]byte(line), &listed))
		if slices.Contains(planted, listed.MessageID) {
			found++
		}
	}
	t.Logf("%d labels were planted, and %d are listed", len(planted), len(lines))
	wantAtMost(t, "planted labels not listed %", 100-percent(found, len(planted)), 20)
}

func messageIDOf(t *testing.T, path string) string {
	file, err := os.Open(path)
	harness.Must(t, err)
	defer file.Close()
	message, err := mail.ReadMessage(file)
	harness.Must(t, err)
	return regexp.MustCompile(`\s+`).ReplaceAllString(message.Header.Get("Message-ID"), " ")
}

// An admin who follows the advice of train learns a new kind of ham, all of it recent.
func TestTeachingALanguageCostsLittleSpam(t *testing.T) {
	site := trainedSite(t, realCorpus(t, "lists/2023"))
	letters := slices.DeleteFunc(realMail(t, "everyday/foreign/ham"), func(path string) bool {
		return !strings.HasPrefix(filepath.Base(path), "de-")
	})
	site.learn("ham", letters[:60]...)
	site.wantPublished()
	later := letters[60:]
	wantAtMost(t, "later letters flagged %", percent(len(site.misjudged("ham", later)), len(later)), 3)
	wantAtMost(t, "spam missed %", 100-site.flagged("lists/2024/spam"), 5)
}
