//go:build integration

package test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pessimilter/test/harness"
)

// trainingSite is a state folder in which a test learns and trains.
type trainingSite struct {
	*testing.T
	state string
}

func (s trainingSite) try(args ...string) (output string, status int) {
	return runAs(0, "", harness.Binary(), append([]string{"--state", s.state}, args...)...)
}

func (s trainingSite) run(args ...string) string {
	s.Helper()
	return harness.Run(s, harness.Binary(), append([]string{"--state", s.state}, args...)...)
}

func (s trainingSite) learn(class string, paths ...string) {
	s.Helper()
	s.run(append([]string{"learn", "--" + class}, paths...)...)
}

func (s trainingSite) modelFile() string {
	file, err := os.ReadFile(filepath.Join(s.state, "model"))
	harness.Must(s, err)
	return string(file)
}

func (s trainingSite) copyFor(t *testing.T) trainingSite {
	clone := trainingSite{t, t.TempDir()}
	harness.Run(t, "cp", "-a", s.state+"/.", clone.state)
	return clone
}

func (s trainingSite) wantPublished() {
	s.Helper()
	output, status := s.try("train")
	if s.Log(output); status != 0 || !strings.Contains(output, "Published model") {
		s.Fatalf("status %d", status)
	}
}

// wantRefused expects two refusals that name just the imports from first to last.
func (s trainingSite) wantRefused(first, last int) {
	s.Helper()
	before := s.modelFile()
	output, status := s.try("train")
	again, statusAgain := s.try("train")
	if s.Log(output); status != 1 || statusAgain != 1 || !strings.HasSuffix(output, again) || s.modelFile() != before {
		s.Fatalf("status %d, and then %d: %s", status, statusAgain, again)
	}
	var named, wanted []string
	for _, match := range regexp.MustCompile(`forget --import (\d+)`).FindAllStringSubmatch(output, -1) {
		named = append(named, match[1])
	}
	for number := first; number <= last; number++ {
		wanted = append(wanted, fmt.Sprint(number))
	}
	if !slices.Equal(named, wanted) {
		s.Fatalf("named the imports %v, not %v", named, wanted)
	}
}

// realMail lists a folder of the corpora, whose file names begin with the time of arrival.
func realMail(t *testing.T, folder ...string) []string {
	paths, err := filepath.Glob(filepath.Join(harness.Env(t, "PESSIMILTER_MAIL"), filepath.Join(folder...), "*"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no mail in %v (%v)", folder, err)
	}
	return paths
}

func trainedSite(t *testing.T, mail map[string][]string) trainingSite {
	site := trainingSite{t, t.TempDir()}
	site.learn("ham", mail["ham"]...)
	site.learn("spam", mail["spam"]...)
	site.run("train")
	return site
}

func realCorpus(t *testing.T, folder ...string) map[string][]string {
	return map[string][]string{"ham": realMail(t, filepath.Join(folder...), "ham"), "spam": realMail(t, filepath.Join(folder...), "spam")}
}

var otherClass = map[string]string{"ham": "spam", "spam": "ham"}

func splitThird(paths []string, which string) (third, rest []string) {
	paths = slices.Clone(paths)
	switch which {
	case "newest":
		slices.Reverse(paths)
	case "random":
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(paths), func(i, j int) { paths[i], paths[j] = paths[j], paths[i] })
	}
	return paths[:len(paths)/3], paths[len(paths)/3:]
}

func TestGateCatchesAThirdOfAClassImportedAsTheOther(t *testing.T) {
	for _, corpus := range []string{"lists", "spamassassin"} {
		whole := trainedSite(t, realCorpus(t, corpus, "train"))
		for class, other := range otherClass {
			for _, which := range []string{"random", "newest", "oldest"} {
				mail, name := realCorpus(t, corpus, "train"), corpus+"/"+which+"_"+class
				var third []string
				third, mail[class] = splitThird(mail[class], which)
				t.Run(name+"/relabelled", func(t *testing.T) {
					site := whole.copyFor(t)
					site.learn(other, third...)
					site.wantRefused(3, 3)
				})
				t.Run(name+"/in_pieces", func(t *testing.T) {
					site := whole.copyFor(t)
					for piece := range slices.Chunk(third, len(third)/4+1) {
						site.learn(other, piece...)
					}
					site.wantRefused(3, 6)
				})
				t.Run(name+"/new", func(t *testing.T) {
					site := trainedSite(t, mail)
					site.learn(other, third...)
					site.wantRefused(3, 3)
				})
			}
		}
	}
}

func TestGateLetsDriftThrough(t *testing.T) {
	t.Run("year_by_year", func(t *testing.T) {
		site := trainedSite(t, realCorpus(t, "lists", "train"))
		for year := 2020; year <= 2026; year++ {
			for class, paths := range realCorpus(t, "lists", fmt.Sprint(year)) {
				site.learn(class, paths...)
			}
			site.wantPublished()
		}
	})
	for first, later := range map[string][]string{
		"lists/train":        {"lists/2025", "spamassassin/test"},
		"spamassassin/train": {"spamassassin/test", "lists/2025"},
	} {
		base := trainedSite(t, realCorpus(t, first))
		for _, folder := range later {
			mail := realCorpus(t, folder)
			t.Run(first+"/"+folder+"/whole", func(t *testing.T) {
				site := base.copyFor(t)
				site.learn("ham", mail["ham"]...)
				site.learn("spam", mail["spam"]...)
				site.wantPublished()
			})
			wrong := map[string][]string{}
			for class, paths := range mail {
				if misjudged := base.misjudged(class, paths); len(misjudged) > 0 {
					wrong[class] = misjudged
				}
			}
			for class, paths := range wrong {
				t.Run(first+"/"+folder+"/misjudged_"+class, func(t *testing.T) {
					site := base.copyFor(t)
					site.learn(class, paths...)
					site.wantPublished()
				})
			}
			t.Run(first+"/"+folder+"/one_by_one", func(t *testing.T) {
				site := base.copyFor(t)
				for class, paths := range wrong {
					for _, path := range paths[:min(len(paths), 12)] {
						site.learn(class, path)
					}
				}
				site.wantPublished()
			})
		}
	}
}

func (s trainingSite) misjudged(class string, paths []string) (wrong []string) {
	for line := range strings.Lines(s.run(append([]string{"check"}, paths...)...)) {
		if fields := strings.Split(line, "\t"); (fields[1] == "spam") != (class == "spam") {
			wrong = append(wrong, fields[0])
		}
	}
	return wrong
}
