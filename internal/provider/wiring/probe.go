package wiring

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/values"
)

// Probe tries the folder for archives that an apply gives an attribute. The first archive may be a year away.
// applied is the attribute's value in the state, or null.
func (s Storage) Probe(ctx context.Context, attribute string, url, applied types.String) diag.Diagnostics {
	if !values.IsSet(url) || url.Equal(applied) {
		return nil
	}
	text := url.ValueString()
	first := sync.OnceValues(func() (diag.Diagnostics, error) { return s.probe(ctx, text) })
	stored, _ := s.probes.LoadOrStore(text, first)
	probe, _ := stored.(func() (diag.Diagnostics, error))

	warnings, err := probe()
	if err != nil {
		return unusable(attribute, "archives", err)
	}
	return warnings
}

// ProbeForFiles is Probe for a folder that the same apply writes to, so that only a failure needs a word.
func (s Storage) ProbeForFiles(ctx context.Context, attribute string, url, applied types.String) diag.Diagnostics {
	if !values.IsSet(url) || url.Equal(applied) {
		return nil
	}
	store, folder, err := s.Open(url.ValueString())
	if err == nil {
		_, err = objectstore.Probe(ctx, store, folder)
	}
	return unusable(attribute, "files", err)
}

func unusable(attribute, contents string, err error) diag.Diagnostics {
	if err == nil {
		return nil
	}
	return diag.Diagnostics{diagnose.Invalid(path.Root(attribute), fmt.Errorf(
		"%s cannot be kept there, so nothing was changed: %w\n\n"+
			"Correct the URL, create the bucket, or let the keys list, write and read it", contents, err))}
}

func (s Storage) probe(ctx context.Context, url string) (diag.Diagnostics, error) {
	var warnings diag.Diagnostics
	store, folder, err := s.Open(url)
	if err != nil {
		warnings.Append(diagnose.Warning("The folder for archives was not tried: "+url,
			"%s\n\nA fault in the URL will show only when the first archive is due.", diagnose.Sentence(err.Error())))
		return warnings, nil
	}

	probed, err := objectstore.Probe(ctx, store, folder)
	if probed.NotRemoved != nil {
		warnings.Append(diagnose.Warning("A trial file stays in "+url,
			"%s\n\nArchives can be kept there all the same.", diagnose.Sentence(probed.NotRemoved.Error())))
	}
	if !probed.Expires.IsZero() && !s.settings.AllowExpiration {
		warnings.Append(diagnose.Warning("A rule of the bucket deletes what is in "+url,
			"A file that is written today would go on %s, so no database will be deleted by way of this folder. "+
				"Take the rule off, or set the provider's object_storage.allow_expiration.", probed.Expires.Format(time.DateOnly)))
	}
	return warnings, err
}
