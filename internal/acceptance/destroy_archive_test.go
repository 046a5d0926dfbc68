package acceptance

import (
	"fmt"
	"net/http"
	"regexp"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func (a archiving) archiveOnDestroy() string { return fmt.Sprintf("archive_on_destroy = %q", a.url()) }

var restoreLine = regexp.MustCompile(`restore_from = "(\S+)"`)

func TestArchiveOnDestroy(t *testing.T) {
	a := withStore(newEstate(t))
	a.config(orders()).ok("apply")
	a.WithData("orders")

	// It counts only once it has been applied.
	a.config(orders(a.archiveOnDestroy())).fails("destroy").Has("Refusing to destroy data", "archive_on_destroy")
	a.config(orders(a.archiveOnDestroy(), force)).ok("apply")

	a.store.Use(testenv.On(`^PUT `, testenv.Reply(http.StatusForbidden, "")))
	a.fails("destroy").Has(`Cannot delete database "orders"`)
	a.Do("PUT /orders/later", `{}`)
	a.store.Use()

	output := a.ok("destroy").Has("Apply will stop writes to orders (2 documents)", "archived and deleted")
	equal(t, a.Databases(), []string{})
	a.config(restored("orders", restoreLine.FindStringSubmatch(output.Flat())[1])).ok("apply")
	equal(t, a.IDs("/orders/_all_docs"), []string{"later", "p:kept"})
}

func TestKilledDestroyIsUndoneOrFinished(t *testing.T) {
	a := withStore(newEstate(t))
	a.config(orders(a.archiveOnDestroy())).ok("apply")
	a.WithData("orders")
	killDestroy := func() {
		a.Proxy.Use(testenv.On(`^DELETE /orders$`, a.KillProvider))
		a.fails("destroy")
		a.Proxy.Use()
	}

	killDestroy()
	equal(t, a.Status("PUT /orders/new", `{}`), http.StatusForbidden)
	a.converge().Has("- fenced = true -> null")
	a.Do("PUT /orders/new", `{}`)

	killDestroy()
	archives := a.archives()
	a.ok("destroy").Has(archives[1])
	equal(t, a.archives(), archives)
	equal(t, a.Databases(), []string{})
}

func TestPolicyPackAcceptsArchiveOnDestroy(t *testing.T) {
	e := newEstate(t)
	const (
		toBucket = `archive_on_destroy = "s3://backups"`
		toDisk   = `archive_on_destroy = "file:///archives"`
	)
	e.config(orders(toBucket, force), events(toDisk)).ok("apply")

	// This plan destroys both.
	verdict, err := judgePlan(e,
		`resource "terraform_data" "late" { input = "s3://backups" }`,
		block("database", "safe", `name = "safe"`, toBucket, force),
		block("database", "local", `name = "local"`, toDisk),
		block("database", "late", `name = "late"`, `archive_on_destroy = terraform_data.late.output`),
		block("backup", "local", `database = "safe"`, `archive_url = "file:///backups"`),
	)
	verdict.Has(
		"events would be destroyed with its archive on local disk",
		"local sets archive_on_destroy to local disk",
		"archive_on_destroy is not known",
		"local keeps its backups on local disk",
		"4 failures",
	)
	equal(t, err, "exit status 1")
}
