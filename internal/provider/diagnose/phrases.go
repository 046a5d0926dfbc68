package diagnose

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// MaxListed is how many names a message gives before it counts the rest.
const MaxListed = 8

// List joins the first few items, and counts the rest.
func List(items []string) string {
	if len(items) <= MaxListed {
		return strings.Join(items, ", ")
	}
	shown := strings.Join(items[:MaxListed], ", ")
	return fmt.Sprintf("%s and %d more", shown, len(items)-MaxListed)
}

// Count writes "1 document" or "2 documents".
func Count[N int | int64](count N, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

// DocumentCounts lists databases by name, each with its number of documents.
func DocumentCounts(counts map[string]int64) string {
	var items []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		items = append(items, fmt.Sprintf("%s (%s)", name, Count(counts[name], "document")))
	}
	return List(items)
}
