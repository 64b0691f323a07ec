package trainer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pessimilter/filter"
	"pessimilter/test/samplemail"
)

// syntheticMail gets one label in noise wrong, so that there are errors to choose settings by.
func syntheticMail(ham, spam, noise int) []samplemail.Message {
	mail := slices.Collect(samplemail.Messages(samplemail.Options{Ham: ham, Spam: spam, Seed: 1}))
	for i := noise - 1; noise > 0 && i < len(mail); i += noise {
		mail[i].Spam = !mail[i].Spam
	}
	return mail
}

func collect(mail []samplemail.Message, order []int) *Dataset {
	collector := NewCollector(filter.Options{})
	for i := range mail {
		if order != nil {
			i = order[i]
		}
		collector.Add(Message{ID: int64(i), Spam: mail[i].Spam, Arrived: mail[i].Arrived}, mail[i].Raw)
	}
	return collector.Dataset()
}

func mustTrain(t testing.TB, data *Dataset, settings Settings) *Outcome {
	outcome, err := Train(context.Background(), data, settings)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

var defaults = Settings{Method: "anchored", FalsePositiveRate: 0.001, Seed: 1}

func TestSameMailAndSeedGiveTheSameModel(t *testing.T) {
	mail := syntheticMail(120, 80, 0)
	first := mustTrain(t, collect(mail, nil), defaults)
	shuffled := mustTrain(t, collect(mail, rand.New(rand.NewPCG(1, 1)).Perm(len(mail))), defaults)
	if !bytes.Equal(first.Model.Bytes(), shuffled.Model.Bytes()) {
		t.Error("the order of collecting changes the model")
	}
	if first.Report.Residual >= 1e-8 || first.Report.Stop != "converged" {
		t.Errorf("got %+v", first.Report)
	}
}

func TestLaterMailIsJudgedRight(t *testing.T) {
	mail := syntheticMail(300, 200, 0)
	for _, method := range []string{"anchored", "logreg"} {
		settings := defaults
		settings.Method = method
		model, scanner, wrong := mustTrain(t, collect(mail[:350], nil), settings).Model, filter.NewScanner(filter.Options{}), 0
		for _, message := range mail[350:] {
			if (scanner.Judge(model, message.Raw).Verdict == filter.Spam) != message.Spam {
				wrong++
			}
		}
		if empty := scanner.Judge(model, nil); wrong > 3 || empty.Verdict != filter.Unsure {
			t.Errorf("%s gets %d of 150 wrong, and calls an empty message %v", method, wrong, empty.Verdict)
		}
	}
}

// Calibration is only as good as the trainer's scores are those of the daemon.
func TestStoredDocumentsScoreAsMessagesDo(t *testing.T) {
	mail := syntheticMail(100, 100, 0)
	data := collect(mail, nil)
	set := newTrainingSet(data.Between(0, 0.5), 1)
	fitted, _ := fitAnchored(context.Background(), set, startingTuning, nil)
	spec := filter.ModelSpec{Tokens: data.Tokens}
	spec.Weights, spec.Scoring = calibration{pointsPerMargin: 1.5}.apply(fitted.x)
	model, err := filter.NewModel(spec)
	if err != nil {
		t.Fatal(err)
	}
	scanner := filter.NewScanner(filter.Options{})
	for _, held := range scoreHeldOut([]heldOutFold{{fitted.x, data.Between(0.5, 1)}}, calibration{pointsPerMargin: 1.5}, false) {
		if served := scanner.Judge(model, mail[held.ID].Raw); math.Abs(served.Score-held.Score) > 1e-9 {
			t.Fatalf("message %d scores %v in training and %v in serving", held.ID, held.Score, served.Score)
		}
	}
}

func TestValidationRowsAreTheScores(t *testing.T) {
	data := collect(syntheticMail(100, 100, 0), nil)
	fitted, _ := fitAnchored(context.Background(), newTrainingSet(data.Between(0, 0.5), 1), startingTuning, nil)
	weights, v := narrow(fitted.x[:len(data.Tokens)], 1), newValidation(data.Between(0.5, 1), 1)
	margins := v.contests(weights, trainingScoring)[0].margins(fitted.x[:len(weights)])
	margins = margins[len(margins)-2*len(v.padded):]
	var scorer filter.Scorer
	for i := range v.padded {
		for k, document := range []*filter.Document{&v.padded[i], &v.forged[i]} {
			if want := scorer.Score(document, weights, &trainingScoring).Score; math.Abs(margins[2*i+k]-want) > 1e-5 {
				t.Fatalf("the row gives %v, the scorer %v", margins[2*i+k], want)
			}
		}
	}
}

func TestTooLittleMail(t *testing.T) {
	_, err := Train(context.Background(), collect(syntheticMail(60, 43, 0), nil), defaults)
	if !errors.Is(err, TooLittleMailError{Spam: 7}) || !strings.Contains(err.Error(), "add 7 more spam") {
		t.Errorf("got %v", err)
	}
}

func TestIdenticalClassesGiveNoModel(t *testing.T) {
	var mail []samplemail.Message
	for i := range 200 {
		mail = append(mail, samplemail.Message{Spam: i%2 == 0, Raw: []byte("Subject: same\n\nsame")})
	}
	if _, err := Train(context.Background(), collect(mail, nil), defaults); !errors.Is(err, errInseparable) {
		t.Errorf("got %v", err)
	}
}

func TestPinnedSettingsStandAndTheModelRecordsAll(t *testing.T) {
	settings := defaults
	settings.Pinned = Tuning{Strength: 0.5, Penalty: Penalties{Link: 2}}
	var report Report
	if err := json.Unmarshal(mustTrain(t, collect(syntheticMail(150, 100, 30), nil), settings).Model.Training(), &report); err != nil {
		t.Fatal(err)
	}
	if chosen := report.Tuning; chosen.Strength != 0.5 || chosen.Penalty.Link != 2 || chosen.Penalty.Word == startingTuning.Penalty.Word ||
		report.Selection.Loss >= report.Selection.StartLoss {
		t.Errorf("got %+v after %+v", chosen, report.Selection)
	}
}

func TestCampaignsWeighLess(t *testing.T) {
	mail := syntheticMail(0, 20, 0)
	for range 99 {
		mail = append(mail, mail[0])
	}
	data := collect(mail, nil)
	for i, weight := range campaignWeights(data.Samples) {
		if id := data.Samples[i].ID; (id == 0 || id >= 20) && weight > 0.1 {
			t.Fatalf("one of 100 copies weighs %v", weight)
		}
	}
}

func TestBusyListsWeighLess(t *testing.T) {
	var mail []samplemail.Message
	for range 16 {
		mail = append(mail, samplemail.Message{Raw: []byte("List-Id: <busy.example.org>\n\ntext")})
	}
	mail = append(mail, samplemail.Message{Raw: []byte("\ntext")})
	if weights := newTrainingSet(collect(mail, nil), 1).weights; weights[0] != 0.5 || weights[16] != 1 {
		t.Errorf("got %v", weights)
	}
}

func TestThresholdKeepsTheRate(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, size := range []int{500, 50000} {
		var logRates float64
		for range 20 {
			ham := make([]float64, size)
			for i := range ham {
				ham[i] = random.ExpFloat64()
			}
			ham[0] = 1000 // mislabelled
			slices.Sort(ham)
			logRates -= upperTail(ham, 0.001, 100) / 20
		}
		if rate := math.Exp(logRates); rate < 0.0004 || rate > 0.0015 {
			t.Errorf("from %d hams, the threshold for 0.001 gives a rate of %v", size, rate)
		}
	}
}

func TestMeasure(t *testing.T) {
	got := Measure([]float64{1, 2, 4, 5}, []float64{4, 9})
	if want := (Figures{Ham: 4, Spam: 2, FalsePositives: 1, Missed: 1, AreaAbove: 1.5 / 8}); got != want {
		t.Errorf("got %+v", got)
	}
}
