// Command client sends a text to a Rookery agent, and prints the answer.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient"
	"github.com/a2aproject/a2a-go/v2/a2aclient/agentcard"
)

func main() {
	token := os.Getenv("ROOKERY_TOKEN")
	if len(os.Args) != 3 || token == "" {
		log.Fatal("usage: ROOKERY_TOKEN=... client AGENT_URL TEXT")
	}
	ctx := context.Background()

	card, err := agentcard.DefaultResolver.Resolve(ctx, os.Args[1], agentcard.WithPath("/.well-known/agent-card.json"))
	if err != nil {
		log.Fatal(err)
	}
	client, err := a2aclient.NewFromCard(ctx, card)
	if err != nil {
		log.Fatal(err)
	}

	ctx = a2aclient.AttachServiceParams(ctx, a2aclient.ServiceParams{"Authorization": {"Bearer " + token}})
	message := a2a.NewMessage(a2a.MessageRoleUser, a2a.NewTextPart(os.Args[2]))
	result, err := client.SendMessage(ctx, &a2a.SendMessageRequest{Message: message})
	if err != nil {
		log.Fatal(err)
	}

	switch answer := result.(type) {
	case *a2a.Message:
		printText(answer.Parts)
	case *a2a.Task:
		for _, artifact := range answer.Artifacts {
			printText(artifact.Parts)
		}
		if answer.Status.Message != nil {
			printText(answer.Status.Message.Parts)
		}
	}
}

func printText(parts []*a2a.Part) {
	for _, part := range parts {
		if text := part.Text(); text != "" {
			fmt.Println(text)
		}
	}
}
