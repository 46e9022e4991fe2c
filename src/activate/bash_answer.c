#include "activate/bash_answer.h"

#include "base/escape.h"
#include "base/path.h"
#include "base/str.h"
#include "os/os.h"

#define TREE "_cudaenv_t"

static void add_value(struct strbuf *out, const char *value, const char *tree)
{
	while (*value) {
		const char *found = strstr(value, tree);
		AUTO_FREE char *before =
			found ? xstrndup(value, (size_t)(found - value)) : xstrdup(value);

		if (*before)
			escape_shell(out, before);
		if (!found)
			return;
		value = found + strlen(tree);
		strbuf_add(out, strchr("/:,|", *value) ? "$" TREE : "${" TREE "}");
	}
}

void bash_changes(const struct shell *shell, const struct platform *platform, const char *tree,
		  const struct changes *changes, struct strbuf *out)
{
	AUTO_STRBUF struct strbuf exports = {0};

	if (!tree || platform->windows) {
		shell_changes(shell, platform, out, changes);
		return;
	}
	for (size_t i = 0; i < changes->count; i++) {
		const struct change *change = &changes->items[i];

		if (!change->value) {
			shell_export(shell, out, change->name, NULL);
			continue;
		}
		strbuf_addf(&exports, " %s=", change->name);
		add_value(&exports, change->value, tree);
	}
	if (!exports.length)
		return;
	shell_assign(shell, out, TREE, tree);
	strbuf_addf(out, "export%s\n", exports.data);
}

/* ---- The look ---- */

struct look {
	char *here; /* NULL if the directory is gone */
	struct strbuf locals, reads, present, absent;
	struct strbuf values;   /* the variables that those reads fill */
	struct strbuf contents; /* what those reads will find */
	bool unsure;            /* of that */
	size_t files;
};

static void look_free(struct look *look)
{
	free(look->here);
	strbuf_free(&look->locals);
	strbuf_free(&look->reads);
	strbuf_free(&look->present);
	strbuf_free(&look->absent);
	strbuf_free(&look->values);
	strbuf_free(&look->contents);
}

/* Relative where that is shorter. Git Bash and Windows may disagree on what `..` is. */
static char *path_word(const struct platform *platform, const char *here, const char *path)
{
	AUTO_FREE char *native = platform_native_path(platform, path);
	AUTO_FREE char *ancestor = platform->windows ? NULL : xstrdup_or_null(here);
	AUTO_STRBUF struct strbuf relative = {0};

	while (ancestor && !path_inside(path, ancestor) && path_up(ancestor))
		strbuf_add(&relative, "../");

	const char *rest = ancestor ? path_inside(path, ancestor) : NULL;

	if (!rest || !*rest || relative.length + strlen(rest) >= strlen(path))
		return shell_word(native);
	strbuf_add(&relative, rest);
	return shell_word(relative.data);
}

/* Only of a short file in ASCII, which bash reads alike in every locale; and not through a link,
 * which may lead to a secret. */
static void predict_read(struct look *look, const char *path, bool is_link)
{
	AUTO_STRBUF struct strbuf text = {0};

	look->unsure |= is_link || os_read_file(path, HEAD_BYTES, &text, NULL) <= 0;
	for (size_t i = 0; i < text.length; i++)
		look->unsure |= text.data[i] != '\n' && (text.data[i] < ' ' || text.data[i] > '~');
	strbuf_addf(&look->contents, "%s:", strbuf_text(&text));
}

static void add_path(struct look *look, const struct platform *platform, const char *path,
		     int bytes)
{
	AUTO_FREE char *word = path_word(platform, look->here, path);
	enum os_type entry = os_lstat(path).type;
	enum os_type type = entry == OS_LINK ? os_stat(path).type : entry;

	if (type == OS_MISSING) {
		strbuf_add(&look->absent, look->absent.length ? "||-e " : "-e ");
		strbuf_add(&look->absent, word);
	} else if (type == OS_DIRECTORY) {
		strbuf_addf(&look->present, "-d %s&&", word);
	} else if (type != OS_FILE) {
		strbuf_addf(&look->present, "-e %s&&! -f %s&&", word, word);
	} else {
		size_t n = look->files++;

		strbuf_addf(&look->locals, " t%zu=?", n);
		strbuf_addf(&look->reads, "[[ -f %s ]]&&read -rd '' -n%d t%zu <%s\n", word, bytes,
			    n, word);
		strbuf_addf(&look->values, "$t%zu:", n);
		predict_read(look, path, entry == OS_LINK);
	}
}

/* Defines the function: it reads the files, and then runs `last`. */
static void define(const struct look *look, const char *last, struct strbuf *out)
{
	strbuf_addf(out, "_cudaenv_look(){ local IFS=%s\n%s%s\n} 2>&-\n",
		    strbuf_text(&look->locals), strbuf_text(&look->reads), last);
}

/* The watched variables' values, as one word; with an `env`, of those that it has. */
static char *variables_word(const struct env *env)
{
	AUTO_STRLIST struct strlist names = {0};
	struct strbuf word = {0};

	strlist_split(&names, "PWD " WATCHED_VARIABLES, ' ');
	for (size_t i = 0; i < names.count; i++) {
		if (!env || env_get(env, names.items[i]))
			strbuf_addf(&word, "${%s-}", names.items[i]);
		strbuf_add_char(&word, ':');
	}
	return strbuf_take(&word);
}

void bash_look(const struct platform *platform, const struct watch *watch, const struct env *env,
	       struct strbuf *out)
{
	CLEANUP(look_free) struct look look = {0};
	AUTO_FREE char *variables = variables_word(NULL);
	AUTO_FREE char *expected = variables_word(env);
	AUTO_STRBUF struct strbuf test = {0};

	os_current_directory(&look.here, NULL);
	for (size_t i = 0; i < watch->files.count; i++)
		add_path(&look, platform, watch->files.items[i], FILE_BYTES);
	for (size_t i = 0; i < watch->heads.count; i++)
		add_path(&look, platform, watch->heads.items[i], HEAD_BYTES);

	if (look.unsure) {
		AUTO_FREE char *note = xasprintf("_cudaenv_saw=%s%s", variables, look.values.data);

		define(&look, note, out);
		strbuf_add(out, "_cudaenv_look||:\n");
	} else {
		/* What a first look would find, which spares every new shell the reading. */
		strbuf_addf(out, "_cudaenv_saw=%s", expected);
		escape_shell(out, strbuf_text(&look.contents));
		strbuf_add_char(out, '\n');
	}

	strbuf_add(&test, "[[ ");
	/* $PWD stays the same when a link on the way here has been switched. */
	if (look.here) {
		AUTO_FREE char *here = path_word(platform, NULL, look.here);

		strbuf_addf(&test, ". -ef %s&&", here);
	}
	if (look.absent.length)
		strbuf_addf(&test, "! (%s)&&", look.absent.data);
	strbuf_addf(&test, "%s%s%s == \"$_cudaenv_saw\" ]]", strbuf_text(&look.present), variables,
		    strbuf_text(&look.values));
	define(&look, test.data, out);
}
