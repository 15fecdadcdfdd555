// Command agent is an A2A agent that writes numbers as Roman numerals. It knows nothing of Rookery.
package main

import (
	"context"
	"flag"
	"fmt"
	"iter"
	"log"
	"net/http"
	"strconv"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2asrv"
)

func main() {
	port := flag.Int("port", 9102, "the port to listen on")
	flag.Parse()
	address := fmt.Sprintf("127.0.0.1:%d", *port)

	card := &a2a.AgentCard{
		Name:        "Roman Numerals",
		Description: "Writes numbers as Roman numerals",
		Version:     "1.0.0",
		SupportedInterfaces: []*a2a.AgentInterface{
			a2a.NewAgentInterface("http://"+address, a2a.TransportProtocolHTTPJSON),
		},
		Capabilities:       a2a.AgentCapabilities{Streaming: true},
		DefaultInputModes:  []string{"text/plain"},
		DefaultOutputModes: []string{"text/plain"},
		Skills: []a2a.AgentSkill{{
			ID:          "to_roman",
			Name:        "Write a Roman numeral",
			Description: "Writes a whole number from 1 to 3999 as a Roman numeral",
			Tags:        []string{"roman", "numeral"},
			Examples:    []string{"Write 1994 in Roman numerals"},
		}},
	}

	mux := http.NewServeMux()
	mux.Handle(a2asrv.WellKnownAgentCardPath, a2asrv.NewStaticAgentCardHandler(card))
	mux.Handle("/", a2asrv.NewRESTHandler(a2asrv.NewHandler(a2asrv.AgentExecutorFunc(execute))))
	log.Fatal(http.ListenAndServe(address, mux))
}

func execute(_ context.Context, task *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
	return func(yield func(a2a.Event, error) bool) {
		if !yield(a2a.NewSubmittedTask(task, task.Message), nil) {
			return
		}
		numbers := numbersIn(task.Message)
		if len(numbers) != 1 || numbers[0] < 1 || numbers[0] > 3999 {
			reason := a2a.NewMessage(a2a.MessageRoleAgent, a2a.NewTextPart("Give one whole number from 1 to 3999."))
			yield(a2a.NewStatusUpdateEvent(task, a2a.TaskStateRejected, reason), nil)
			return
		}
		if yield(a2a.NewArtifactEvent(task, a2a.NewTextPart(roman(numbers[0]))), nil) {
			yield(a2a.NewStatusUpdateEvent(task, a2a.TaskStateCompleted, nil), nil)
		}
	}
}

func numbersIn(message *a2a.Message) (numbers []int) {
	for _, part := range message.Parts {
		for _, word := range strings.Fields(part.Text()) {
			if number, err := strconv.Atoi(strings.TrimRight(word, ".,?!")); err == nil {
				numbers = append(numbers, number)
			}
		}
	}
	return numbers
}

func roman(number int) (numeral string) {
	values := []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1}
	for i, symbol := range strings.Fields("M CM D CD C XC L XL X IX V IV I") {
		numeral += strings.Repeat(symbol, number/values[i])
		number %= values[i]
	}
	return numeral
}
