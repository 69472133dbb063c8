// A model's Markdown as elements, made from markdown-it's tokens and never from HTML.

import { element } from "./dom.js";
import { highlighted } from "./marks.js";
import "./vendor/markdown-it.umd.min.js";

const MAX_LENGTH = 50_000;
const MAX_DEPTH = 24;
const MAX_TABLE_CELLS = 20_000;
const MARKUP = /[\s*_`~#>+|:.)-]/;
const INSIDE_A_WORD = /^[\p{L}\p{N}]\*{1,2}[\p{L}\p{N}(]/u;

// Links, images, entities and HTML stay as they were typed. Without `text_join`, so does an escape's backslash.
const parser = globalThis
  .markdownit({ html: false, maxNesting: MAX_DEPTH })
  .disable(["link", "image", "autolink", "reference", "entity", "lheading", "text_join"]);

class NotShownWhole extends Error {}

/** Follows the source while it is rendered, which places its marks and proves that only markup was left out. */
class Source {
  constructor(text, kinds) {
    Object.assign(this, { text, kinds, at: 0 });
  }

  skipTo(char) {
    while (this.at < this.text.length && this.text[this.at] !== char) {
      if (!MARKUP.test(this.text[this.at++])) throw new NotShownWhole();
    }
  }

  take(piece) {
    const kinds = piece.split("").map((char) => {
      if (/\s/.test(char)) return this.kinds[/\s/.test(this.text[this.at]) ? this.at++ : this.at];
      this.skipTo(char);
      if (this.at === this.text.length) throw new NotShownWhole();
      return this.kinds[this.at++];
    });
    return highlighted(piece, kinds);
  }

  /** Whether the emphasis that opens next is more likely a name or a product: `__init__`, `2*3*4`. */
  opensLiterally(markup) {
    const at = this.text.indexOf(markup, this.at);
    return markup[0] === "_" || (at > 0 && INSIDE_A_WORD.test(this.text.slice(at - 1, at + 3)));
  }
}

function container(token, source) {
  if (token.type === "heading_open") return element("p", "heading");
  const made = element(token.hidden ? "div" : token.tag, token.markup === "+" && "plus");
  if (token.type === "list_item_open" && token.info) {
    source.take(token.info);
    made.value = Number(token.info);
  }
  return made;
}

function leaf(token, source) {
  switch (token.type) {
    case "softbreak":
    case "hardbreak":
      return element("br");
    case "hr":
      return element("hr");
    case "code_inline":
      return element("code", "", source.take(token.content));
    case "fence":
    case "code_block": {
      const info = token.info.trim() && element("small", "", source.take(token.info.trim()));
      return element("pre", "", info, source.take(token.content));
    }
    default:
      return element("span", "", source.take(token.type === "text_special" ? token.markup : token.content));
  }
}

function build(tokens, source) {
  const open = [element("div", "markdown")];
  for (const token of tokens.flatMap((each) => each.children ?? each)) {
    const parent = open.at(-1);
    if (token.nesting === 0) {
      parent.append(leaf(token, source));
    } else if (token.nesting < 0) {
      if (open.pop().className === "literal") parent.append(...source.take(token.markup));
    } else {
      const isLiteral = ["em", "strong"].includes(token.tag) && source.opensLiterally(token.markup);
      const made = isLiteral ? element("span", "literal", source.take(token.markup)) : container(token, source);
      parent.append(made);
      if (open.push(made) > MAX_DEPTH) throw new NotShownWhole();
    }
  }
  source.skipTo(null);
  return open[0];
}

/** A table's short rows are filled out, so a short text can make a great many cells. */
function mostCells(text) {
  const lines = text.split(/[\r\n]/);
  return lines.length * lines.reduce((most, line) => Math.max(most, line.split("|").length - 1), 0);
}

/** Null if the text is past the limits, or if rendering would lose any of it but markup. */
export function renderMarkdown(text, kinds) {
  if (text.length > MAX_LENGTH || mostCells(text) > MAX_TABLE_CELLS) return null;
  try {
    return build(parser.parse(text, {}), new Source(text, kinds));
  } catch (error) {
    if (error instanceof NotShownWhole) return null;
    throw error;
  }
}
