#include "base/path.h"
#include "base/str.h"
#include "cli/progress.h"
#include "commands/commands.h"
#include "os/files.h"
#include "product/platform.h"
#include "store/usage.h"

/* A spec, or one with the rest of a package's directory name, as in cudnn@8.9.7.29-cuda12. */
static int parse_word(const char *word, struct spec *spec, const char **suffix, struct error *err)
{
	const char *mark = strstr(word + (*word != '\0'), "-cuda");

	*suffix = mark ? mark : strstr(word, "-adopted");
	if (!*suffix)
		*suffix = strstr(word, "-installed");

	AUTO_FREE char *text = xstrndup(word, *suffix ? (size_t)(*suffix - word) : strlen(word));

	if (spec_parse(text, spec, err) < 0)
		return -1;
	return spec->kind == SPEC_SYSTEM ? fail(err, "cudaenv does not remove the system's toolkit")
					 : 0;
}

/* The word that means this package and no other. */
static char *exact_word(enum product_id product, const struct candidate *candidate)
{
	const char *name = path_name(candidate->directory);

	return xasprintf("%s@%s%s", product_get(product)->name, name,
			 candidate->adopted ? "" : "-installed");
}

/* By whole numbers: -cuda10 means cuda10.0 too, but -cuda1 does not mean cuda12. */
static bool has_suffix(enum product_id product, const struct candidate *candidate,
		       const char *suffix)
{
	AUTO_FREE char *word = exact_word(product, candidate);
	const char *at = suffix ? strstr(word, suffix) : NULL;

	return !suffix || (at && strchr("-.", at[strlen(suffix)]));
}

/* By directory alone, so that a package whose receipt is damaged can be removed too. */
static int find_one(const struct context *ctx, const char *word, struct strlist *directories,
		    struct error *err)
{
	AUTO_CANDIDATES struct candidates candidates = {0};
	AUTO_STRLIST struct strlist matches = {0};
	const struct candidate *own = NULL;
	const char *suffix = NULL;
	struct spec spec;

	if (parse_word(word, &spec, &suffix, err) < 0 ||
	    store_candidates(ctx, spec.product, &spec.version, &candidates, err) < 0)
		return -1;
	for (size_t i = 0; i < candidates.count; i++) {
		if (candidates.items[i].root ||
		    !has_suffix(spec.product, &candidates.items[i], suffix))
			continue;
		own = &candidates.items[i];
		strlist_take(&matches, exact_word(spec.product, own));
	}
	if (own && matches.count == 1) {
		strlist_add_unique(directories, own->directory);
		return 0;
	}

	AUTO_FREE char *title = spec_title(&spec);
	AUTO_FREE char *all = strlist_join(&matches, ", ");

	if (matches.count) {
		fail(err, "'%s' matches several packages", word);
		return fail_hint(err, "name one of %s", all);
	}
	if (candidates.count && !suffix)
		return fail(err, "%s belongs to a site, which is read-only", title);
	fail(err, "%s%s is not installed", title, suffix ?: "");
	return fail_hint(err, "see 'cudaenv list'");
}

static void warn_of_users(struct context *ctx, const struct users *users, const char *directory,
			  const char *verb)
{
	for (size_t i = 0; i < users->count; i++) {
		const struct user *user = &users->items[i];
		AUTO_FREE char *pin =
			user->kind == USER_PROJECT ? pin_file_in(user->path) : xstrdup(user->path);

		if (!strlist_contains(&user->packages, directory))
			continue;
		if (user->kind == USER_LINK)
			report_warning(
				ctx, "the link %s ('cudaenv link --undo' restores it) %s using it",
				user->path, verb);
		else if (file_exists(pin))
			report_warning(ctx, "the pin %s %s using it", pin, verb);
		else
			report_warning(ctx, "the project %s %s using it", user->path, verb);
	}
}

static int remove_package(struct context *ctx, const char *directory, bool dry_run,
			  struct error *err)
{
	AUTO_PACKAGE struct package package = {0};
	AUTO_FREE char *title = package_read(directory, &package, NULL) > 0
					? package_title(&package)
					: xstrdup(directory);

	if (dry_run)
		report_note(ctx, "would %s %s (%s)", package.adopted ? "forget" : "remove", title,
			    size_str(package_size(&package)));
	else if (store_remove(ctx, directory, err) < 0)
		return fail_context(err, "cannot remove %s", title);
	else if (package.adopted)
		report_note(ctx, "forgot %s; its files in %s are untouched", title, package.path);
	else
		report_note(ctx, "removed %s", title);
	return 0;
}

static int run_uninstall(struct context *ctx, const struct args *args, struct error *err)
{
	AUTO_STRLIST struct strlist directories = {0};
	AUTO_USERS struct users users = {0};
	bool dry_run = args_has(args, "dry-run");

	for (size_t i = 0; i < args->words.count; i++)
		if (find_one(ctx, args->words.items[i], &directories, err) < 0)
			return -1;
	users_find(ctx, &users, NULL);
	for (size_t i = 0; i < directories.count; i++) {
		if (remove_package(ctx, directories.items[i], dry_run, err) < 0)
			return -1;
		warn_of_users(ctx, &users, directories.items[i], dry_run ? "is" : "was");
	}
	return 0;
}

const struct command uninstall_command = {
	.name = "uninstall",
	.aliases = "remove rm",
	.group = GROUP_INSTALL,
	.usage = "SPEC...",
	.summary = "remove a package, or forget an adopted one",
	.description = "Removes packages and the trees that were made from them, and names the "
		       "projects that this breaks. The files of an "
		       "adopted package stay. A spec that matches several packages is refused, "
		       "with the exact name of each.",
	.examples = "cudaenv uninstall 11.7 cudnn@8.5",
	.options = OPTIONS({.name = "dry-run",
			    .letter = 'n',
			    .help = "only say what would go, and who uses it"},
			   /* Nothing prompts, but pyenv's does. */
			   {.name = "force", .letter = 'f'}),
	.min_words = 1,
	.max_words = ANY_NUMBER,
	.takes_specs = true,
	.completion = COMPLETE_INSTALLED,
	.run = run_uninstall,
};
