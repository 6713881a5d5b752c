package api

// The types of Event. A face ignores types that it does not know.
const (
	// EventStarted opens a run; Text is the goal.
	EventStarted = "started"
	// EventToken is the next piece of the answer.
	EventToken = "token"
	// EventStep says in one line what is being done now.
	EventStep = "step"
	// EventPlan lists the steps that the model means to take, a line each.
	EventPlan = "plan"
	// EventProgress counts the steps of a long apply or undo.
	EventProgress = "progress"
	// EventQuestion is a question on which an attended run is waiting.
	EventQuestion = "question"
	// EventResult ends a goal, an answer or an undo. On the shared stream its
	// Result lists no changes.
	EventResult = "result"
	// EventPopup asks the tray app to show its popup.
	EventPopup = "popup"
)

// Event is one thing that happened.
type Event struct {
	Type     string    `json:"type"`
	RunID    string    `json:"runId,omitempty"`
	Text     string    `json:"text,omitempty"`
	Done     int       `json:"done,omitempty"`
	Total    int       `json:"total,omitempty"`
	Question *Question `json:"question,omitempty"`
	Result   *Result   `json:"result,omitempty"`
}
