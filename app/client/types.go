package client

import "delta/app/api"

// The types that faces exchange with the core; see package api.
type (
	Options  = api.Options
	Goal     = api.Goal
	Result   = api.Result
	Preview  = api.Preview
	Change   = api.Change
	Question = api.Question
	Answer   = api.Answer
	Run      = api.Run
	Status   = api.Status
	Event    = api.Event
)

// The types of Event.
const (
	EventStarted  = api.EventStarted
	EventToken    = api.EventToken
	EventStep     = api.EventStep
	EventPlan     = api.EventPlan
	EventProgress = api.EventProgress
	EventQuestion = api.EventQuestion
	EventResult   = api.EventResult
	EventPopup    = api.EventPopup
)

// Sentence words an error for people, free of control codes.
func Sentence(err error) string { return api.Sentence(err) }
