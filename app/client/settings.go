package client

import (
	"encoding/json"

	"delta/app/config"
	"delta/app/logging"
)

// Setting is one setting as it stands, with a key hidden.
type Setting = config.Value

// APIKey names the setting that holds the key for Gemini.
const APIKey = config.GeminiKey

// ErrBadSetting marks a name or value that Set does not take.
var ErrBadSetting = config.ErrBadSetting

// Settings returns the settings as this process sees them, and the names in .env
// that look like Delta's but are not. With an error, a bad one shows its default.
func (c *Client) Settings() (shown []Setting, unknown []string, err error) {
	settings, err := config.Load(c.folder)
	return settings.Shown(), settings.Unknown, err
}

// Set saves one setting. An empty value removes it.
func (c *Client) Set(name, value string) error { return config.Set(c.folder, name, value) }

// Logs returns the last n lines of the log, oldest first.
func (c *Client) Logs(n int) ([]json.RawMessage, error) { return logging.Tail(c.folder, n) }
