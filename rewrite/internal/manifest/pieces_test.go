package manifest

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// long makes the entry that holds it large enough to be cut up.
var long = strings.Repeat("x", largePiece)

var sample = `apiVersion: apps/v1
# a comment
metadata:
  labels: &labels
    no: yes
    long: ` + long + `
spec:

  replicas: 2
  containers:
  - name: web
    args:
      - |+
        ` + long + `

      - "a
        b"
    env: [a,
      b]
  - - a
    - ` + long + `
  text: >2
      folded
    # no comment
  last: ` + long + "\n"

// strayLines are what may change the meaning of the lines around them.
var strayLines = []string{
	"", "# c", "#\x01", "a: 1", "name: twice", "a:", "- b", "-", "- a: 1", `q: "open`, `close"`, "l: [1,", "2]", "word",
	"<<: *labels", "r: *labels", "s: |", "s: |-", "...", "\ta: 1", "\t", "? k", ": v", "a: 1\rb: 2", "%YAML 1.1",
	"k: !!str", "n:", "null:", "a: b: c", "k:\t", "a: &labels 1", "k: # c", "- # c", "'k': 1", "m: {a: 1, a: 2}",
	"k:" + strings.Repeat(" ", largePiece),
}

// checkPieces reports whether a text was made of its pieces, and fails where that differs from parsing it whole.
func checkPieces(t *testing.T, known pieces, text string) bool {
	t.Helper()
	document := known.document(text)
	if document == nil {
		return false
	}
	if whole := parse([]byte(text)); !reflect.DeepEqual(document, whole) {
		t.Fatalf("%q\nin pieces: %+v\nwhole: %+v", text, document, whole)
	}
	return true
}

func TestPiecesParseAsTheWholeDoes(t *testing.T) {
	random, known, inPieces := rand.New(rand.NewPCG(1, 2)), pieces{}, 0
	if !checkPieces(t, known, sample) || known["    long: "+long+"\n"] == nil && known["  last: "+long+"\n"] == nil {
		t.Fatal("the sample was not cut up")
	}
	const runs = 4000
	for range runs {
		lines := strings.Split(sample, "\n")
		for range 1 + random.IntN(3) {
			at, margin := random.IntN(len(lines)-1), strings.Repeat(" ", random.IntN(9))
			switch random.IntN(5) {
			case 0:
				lines = slices.Delete(lines, at, at+1)
			case 1:
				lines[at] = margin + strings.TrimLeft(lines[at], " ")
			default:
				lines = slices.Insert(lines, at, margin+strayLines[random.IntN(len(strayLines))])
			}
		}
		if checkPieces(t, known, strings.Join(lines, "\n")) {
			inPieces++
		}
	}
	if inPieces < runs/10 {
		t.Errorf("only %d of %d texts were parsed in pieces", inPieces, runs)
	}
}

func FuzzPieces(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		if !strings.Contains(strings.ToLower(text), ".nan") { // That equals nothing.
			checkPieces(t, pieces{}, text+"\n")
		}
	})
}
