// Package setup tests `delta setup` from the built binary, in a new home.
package setup
