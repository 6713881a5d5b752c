package extension

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
)

const stopWords = " a all an and any are as at be by can could do for from get have hi how i in into is it its me my of on or our please " +
	"put s some that the their them then there these they this those to up us what when where which who will with would you your "

// terms cuts text into stems. A character of a script without spaces is a term of its own.
func terms(text string) (found []string) {
	var spaced strings.Builder
	for _, r := range strings.ToLower(text) {
		switch {
		case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			spaced.WriteString(" " + string(r) + " ")
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			spaced.WriteRune(r)
		default:
			spaced.WriteByte(' ')
		}
	}
	for word := range strings.FieldsSeq(spaced.String()) {
		if !strings.Contains(stopWords, " "+word+" ") {
			found = append(found, stem(word))
		}
	}
	return found
}

// stem is crude, but goals and descriptions are cut alike.
func stem(word string) string {
	for _, suffix := range []string{"ing", "ies", "est", "ed", "es", "s", "e", "y"} {
		if short, ok := strings.CutSuffix(word, suffix); ok && len(short) >= 3 {
			return short
		}
	}
	return word
}

func (e *Extension) terms() []string {
	return terms(e.Name + " " + e.Description + " " + slot.ReplaceAllString(strings.Join(e.Phrases, " "), " "))
}

// Overlap returns how many of a goal's terms the extension shares, and how many the goal has.
func (e *Extension) Overlap(goal string) (shared, all int) {
	own, wanted := e.terms(), slices.Compact(slices.Sorted(slices.Values(terms(goal))))
	for _, term := range wanted {
		if slices.Contains(own, term) {
			shared++
		}
	}
	return shared, len(wanted)
}

// Search returns the few extensions whose names, descriptions and phrases best fit
// a goal, by BM25. Those far behind the best are left out.
func Search(all []*Extension, goal string, limit int) []*Extension {
	const k1, b = 1.2, 0.5
	counts, lengths, holders, total := make([]map[string]float64, len(all)), make([]float64, len(all)), map[string]float64{}, 0.0
	for i, e := range all {
		counts[i] = map[string]float64{}
		for _, term := range e.terms() {
			if counts[i][term]++; counts[i][term] == 1 {
				holders[term]++
			}
			lengths[i]++
			total++
		}
	}
	n, wanted := float64(len(all)), slices.Compact(slices.Sorted(slices.Values(terms(goal))))
	scores := map[*Extension]float64{}
	var found []*Extension
	for i, e := range all {
		for _, term := range wanted {
			if count := counts[i][term]; count > 0 {
				rarity := math.Log(1 + (n-holders[term]+0.5)/(holders[term]+0.5))
				scores[e] += rarity * count * (k1 + 1) / (count + k1*(1-b+b*lengths[i]*n/total))
			}
		}
		if scores[e] > 0 {
			found = append(found, e)
		}
	}
	slices.SortStableFunc(found, func(a, b *Extension) int { return cmp.Compare(scores[b], scores[a]) })
	for i, e := range found {
		if i == limit || scores[e] < scores[found[0]]/4 {
			return found[:i]
		}
	}
	return found
}
