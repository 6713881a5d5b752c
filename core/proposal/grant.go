package proposal

import (
	"slices"

	"delta/core/place"
)

// Grant is the owner's "always" for some actions of one subject, inside one folder.
type Grant struct {
	Subject string
	Actions []string
	Scope   string
}

func (g Grant) covers(action, path string) bool {
	return slices.Contains(g.Actions, action) && place.Within(path, g.Scope)
}
