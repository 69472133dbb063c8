// A model's Markdown as elements, made from markdown-it's tokens and never from HTML.

import { element } from "./dom.js";
import { highlighted } from "./marks.js";
import "./vendor/markdown-it.umd.min.js";

const MAX_LENGTH = 50_000;
const MAX_DEPTH = 24;
const MAX_TABLE_CELLS = 20_000;
const MARKUP = /[\s*_`~#>+|:.)-]/;
// Of the characters on either side of an opening asterisk.
const WILDCARD_OR_PRODUCT = /^(?:[\w/.)\]=\\].|.[/.),;\]]|["']["'])$/s;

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

  /** Whether the emphasis that opens next is more likely a name, a product or a wildcard: `__init__`, `2*3*4`, `COUNT(*)`. */
  opensLiterally(markup) {
    const at = this.text.indexOf(markup, this.at);
    return markup[0] === "_" || WILDCARD_OR_PRODUCT.test((this.text[at - 1] ?? " ") + this.text[at + markup.length]);
  }
}

function container(token, source) {
  if (token.type === "heading_open") return element("p", "heading");
  const made = element(token.hidden ? "div" : token.tag, token.markup === "+" && "plus");
  if (token.type === "list_item_open") {
    source.take(token.info + token.markup);
    if (token.info) made.value = Number(token.info);
  }
  return made;
}

function leaf(token, source) {
  switch (token.type) {
    case "softbreak":
    case "hardbreak":
      return element("br");
    case "hr":
      source.take(token.markup);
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

const isEmphasis = (token) => ["em", "strong"].includes(token.tag);

function emphasis(token, source) {
  const isLiteral = source.opensLiterally(token.markup);
  const markup = source.take(token.markup);
  return isLiteral ? element("span", "literal", markup) : element(token.tag);
}

function build(tokens, source) {
  const open = [element("div", "markdown")];
  for (const token of tokens.flatMap((each) => each.children ?? each)) {
    const parent = open.at(-1);
    if (token.nesting === 0) {
      parent.append(leaf(token, source));
    } else if (token.nesting < 0) {
      const markup = isEmphasis(token) ? source.take(token.markup) : [];
      if (open.pop().className === "literal") parent.append(...markup);
    } else {
      const made = isEmphasis(token) ? emphasis(token, source) : container(token, source);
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
