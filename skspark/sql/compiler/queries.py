"""Compile a query, clause by clause in the order in which they take effect."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from sqlglot import exp

from skspark.exceptions import InputError
from skspark.sql import datatypes as dt
from skspark.sql.compiler import sources
from skspark.sql.compiler.aggregate_calls import SortKey, is_group_aggregate, sort_key
from skspark.sql.compiler.expressions import find_column
from skspark.sql.compiler.parsing import allow_only, parse, strip_parens, unsupported
from skspark.sql.compiler.scope import Compilation, Field, Relation, Scope, SelectBlock, match
from skspark.sql.functions.logic import CASTS, comparable, condition
from skspark.sql.functions.registry import coerce
from skspark.sql.threads import recursive
from skspark.sql.values import Value

_ELEMENT_NODES = (exp.Bracket, exp.Column, exp.Identifier, exp.Literal)
_QUERY_MODIFIERS = ("with_", "order", "limit", "offset")
_CLAUSES = (
    "expressions", "hint", "distinct", "from_", "joins", "laterals", "where", "group", "having",
    "windows", "qualify",
)  # fmt: skip


@recursive
def compile_query(node: exp.Expr, scope: Scope) -> Relation:
    compilation = scope.compilation
    scope = _with_tables(node, scope)
    if isinstance(node, exp.Select):
        allow_only(node, *_CLAUSES, *_QUERY_MODIFIERS)
        relation = _select(node, scope)
    else:
        if isinstance(node, exp.Subquery):
            allow_only(node, "this", *_QUERY_MODIFIERS)
            relation = compile_query(node.this, scope)
        elif isinstance(node, exp.Union):
            allow_only(node, "this", "expression", "distinct", *_QUERY_MODIFIERS)
            left, right = compile_query(node.this, scope), compile_query(node.expression, scope)
            relation = sources.union(left, right, compilation)
            relation = _distinct(relation, compilation) if node.args["distinct"] else relation
        else:
            raise unsupported(node)
        keys = _order_keys(node, replace(scope, outputs=relation.fields))
        relation = _sorted(relation, keys, compilation)
    compilation.count_step(len(relation.sql))
    return _limited(relation, node, scope)


def _with_tables(node: exp.Expr, scope: Scope) -> Scope:
    """A WITH table is compiled for each use, so that every use has column names of its own."""
    if not (clause := node.args.get("with_")):
        return scope
    allow_only(clause, "expressions")
    for table in clause.expressions:
        allow_only(table, "this", "alias")
        defined = {table.alias.lower(): partial(_with_table, table, scope)}
        scope = replace(scope, tables={**scope.tables, **defined})
    return scope


def _with_table(table: exp.CTE, scope: Scope) -> Relation:
    relation = compile_query(table.this, scope)
    return replace(relation, fields=sources.aliased(relation.fields, table.args["alias"]))


def _select(node: exp.Select, scope: Scope) -> Relation:
    compilation = scope.compilation
    relation = sources.from_clause(node, scope)
    scope = replace(scope, fields=relation.fields)
    if where := node.args.get("where"):
        test = condition(scope.compile(where.this), "WHERE")
        relation = relation.filtered(f"WHERE {test.sql}")

    keys = _group_keys(node, scope)
    block = SelectBlock(compilation, relation.position, keys)
    grouped = replace(scope, block=block)
    windows = {window.name.lower(): window for window in node.args.get("windows") or []}
    outputs, generator = _select_list(node.expressions, replace(grouped, windows=windows))
    having = _having(node, grouped)
    final = replace(grouped, windows=windows, outputs=outputs)
    qualify = node.args.get("qualify")
    qualify = qualify and replace(final, outputs=(), lateral=outputs).compile(qualify.this)
    order = _order_keys(node, final)

    if keys or block.aggregates or having or node.args.get("group"):
        relation = _grouped(relation, keys, block)
    if having:
        relation = relation.filtered(f"WHERE {having.sql}")
    for layer in block.layers:
        relation = relation.with_columns(layer)
    if generator:
        relation = generator.apply(relation)
    if qualify:
        relation = relation.filtered(f"WHERE {condition(qualify, 'QUALIFY').sql}")
    relation = replace(relation, fields=outputs)
    if node.args.get("distinct"):
        allow_only(node.args["distinct"])
        relation = _distinct(relation, compilation)
    return _sorted(relation, order, compilation)


def _select_list(
    items: Sequence[exp.Expr], scope: Scope
) -> tuple[list[Field], sources.Generator | None]:
    outputs: list[Field] = []
    aliases: list[Field] = []
    generator, scope = None, replace(scope, lateral=aliases)
    for item in items:
        names = [a.name for a in item.aliases] if isinstance(item, exp.Aliases) else [item.alias]
        node = item.this if isinstance(item, exp.Alias | exp.Aliases) else item
        if isinstance(node.this if isinstance(node, exp.Column) else node, exp.Star):
            fields = _star(node, scope)
        elif sources.is_generator(node):
            if generator or any(other.find(exp.Window) for other in items):
                raise unsupported(node, "a generator beside another, or beside a window,")
            generator = sources.Generator(node, scope)
            fields = generator.fields
        elif isinstance(name := strip_parens(node), exp.Column):
            fields = [find_column(name, scope)]
        else:
            fields = [_computed(node, scope, aliased=node is not item)]
        if node is not item:
            fields = [replace(column, table="") for column in sources.renamed(fields, names)]
            aliases += [] if sources.is_generator(node) else fields
        outputs += [replace(column, hidden=False) for column in fields]
    if not outputs:
        raise InputError("the SELECT list has no columns")
    return outputs, generator


def _star(node: exp.Expr, scope: Scope) -> list[Field]:
    table, star = (node.table.lower(), node.this) if isinstance(node, exp.Column) else ("", node)
    allow_only(star, "except_")
    fields = [c for c in scope.fields if (c.table == table if table else not c.hidden)]
    if table:
        fields = list({column.sql: column for column in fields}.values())
        if not fields:
            raise InputError(f"there is no table {node.text('table')!r} in FROM")
    among = Scope(scope.compilation, fields)
    dropped = {among.find(c.name, c.text("table")).sql for c in star.args.get("except_") or []}
    fields = [column for column in fields if column.sql not in dropped]
    for column in fields:
        scope.record_use(column)
    return fields


def _computed(node: exp.Expr, scope: Scope, aliased: bool) -> Field:
    """An output column. It is auto-named unless aliased, a literal, a cast column or ``a[0]``."""
    assert scope.block is not None
    value = scope.compile(node)
    sql = scope.block.column(value).sql
    node = inner = strip_parens(node)
    if isinstance(node, exp.TryCast):
        inner = strip_parens(node.this)
    elif isinstance(node, exp.Anonymous) and node.name.lower() in CASTS:
        inner = strip_parens(node.expressions[0])
    if isinstance(inner, exp.Column):
        return Field(inner.name, sql, value.type, auto_named=False)
    is_literal = value.is_constant and not isinstance(node, exp.Anonymous | exp.TryCast)
    written_out = is_literal or type(node) is exp.Cast
    element = all(isinstance(part, _ELEMENT_NODES) for part in node.walk())
    return Field(value.name, sql, value.type, auto_named=not (aliased or written_out or element))


def _aliases(node: exp.Select, scope: Scope, hides: Callable[[Field], bool]) -> Scope:
    """Add the SELECT list's aliases to `scope`, except where a column of that name `hides` one."""
    lateral, visible = scope, {}
    for item in node.expressions:
        if isinstance(item, exp.Alias):
            name, column = item.alias.lower(), match(scope.fields, item.alias)
            value = partial(lateral.compile, item.this)
            if column is None:
                lateral = replace(lateral, variables={**lateral.variables, name: value})
            if column is None or not hides(column):
                visible[name] = value
    return replace(scope, variables=visible)


def _group_keys(node: exp.Select, scope: Scope) -> list[Value]:
    if not (group := node.args.get("group")):
        return []
    allow_only(group, "expressions", "all")
    items = [item.unalias() for item in node.expressions]
    by_list = group.args.get("all") or any(key.is_int for key in group.expressions)
    if by_list and any(item.is_star for item in items):
        raise unsupported(group, "GROUP BY a position or ALL, after SELECT *,")
    keys = [_by_ordinal(key, items, "GROUP BY") or key for key in group.expressions]
    if group.args.get("all"):
        keys = [item for item in items if not any(map(is_group_aggregate, item.walk()))]
    scope = _aliases(node, scope, lambda column: True)
    return [comparable(scope.compile(k), "GROUP BY") for k in keys]


def _by_ordinal[Item](node: exp.Expr, items: Sequence[Item], clause: str) -> Item | None:
    if not (isinstance(node, exp.Literal) and not node.is_string and node.name.isdecimal()):
        return None
    count = len(items)
    if not 1 <= float(node.name) <= count:
        raise InputError(f"{clause} {node.name:.80} is outside the SELECT list of {count} items")
    return items[int(node.name) - 1]


def _having(node: exp.Select, scope: Scope) -> Value | None:
    block = scope.block
    if not node.args.get("having") or block is None:
        return None
    scope = _aliases(node, scope, lambda column: block.is_key(Value(column.sql, dt.NULL)))
    return condition(scope.compile(node.args["having"].this), "HAVING")


def _grouped(relation: Relation, keys: Sequence[Value], block: SelectBlock) -> Relation:
    """Each group is its first row, which gives the keys their values, plus the aggregates."""
    if block.ungrouped:
        name = block.ungrouped[0]
        raise InputError(f"column {name!r} must be in GROUP BY, or inside an aggregate")
    position = relation.position
    columns = [f"first(COLUMNS(* EXCLUDE ({position})))", f"min({position}) AS {position}"]
    columns += [f"{sql} AS {name}" for name, sql in block.aggregates.items()]
    clause = f" GROUP BY {', '.join(key.sql for key in keys)}" if keys else ""
    return Relation(f"(SELECT {', '.join(columns)} FROM {relation.sql}{clause})", [], position)


def _distinct(relation: Relation, compilation: Compilation) -> Relation:
    keys = [comparable(compilation.read(c), "DISTINCT") for c in relation.fields]
    block = SelectBlock(compilation, relation.position, keys)
    return replace(_grouped(relation, keys, block), fields=relation.fields)


def _order_keys(node: exp.Expr, scope: Scope) -> list[SortKey]:
    keys = []
    for key in node.args["order"].expressions if node.args.get("order") else []:
        if isinstance(key.this, exp.Var) and key.this.name == "ALL":
            values = [scope.compilation.read(column) for column in scope.outputs]
        elif column := _by_ordinal(key.this, scope.outputs, "ORDER BY"):
            values = [scope.compilation.read(column)]
        else:
            values = [scope.compile(key.this)]
        keys += [sort_key(value, key) for value in values]
    return keys


def _sorted(relation: Relation, keys: Sequence[SortKey], compilation: Compilation) -> Relation:
    if not keys:
        return relation
    # The keys become columns first, because DuckDB takes none that can raise an error.
    named = {compilation.new_name(): key for key in keys}
    relation = relation.with_columns({name: key.value.sql for name, key in named.items()})
    order = [f"{name} {key.direction}" for name, key in named.items()]
    return compilation.renumbered(relation, *order, relation.position)


def _limited(relation: Relation, node: exp.Expr, scope: Scope) -> Relation:
    clauses = ""
    for keyword in ("LIMIT", "OFFSET"):
        clause = node.args.get(keyword.lower())
        if clause and not isinstance(clause.args.get("expression"), exp.Var):  # LIMIT ALL
            allow_only(clause, "expression")
            count = coerce(scope.compile(clause.expression), "integer!", keyword)
            if count.constant < 0:
                raise InputError(f"{keyword} must not be negative")
            clauses += f" {keyword} {count.constant}"
    return relation.filtered(f"ORDER BY {relation.position}{clauses}") if clauses else relation


def keeps_rows(statement: str) -> bool:
    """Whether a statement always gives exactly the rows of its input, in their order."""

    def is_value(node: exp.Expr) -> bool:
        gives_rows = isinstance(node.parent, exp.From | None)
        return isinstance(node, exp.Subquery | exp.Exists) and not gives_rows

    for node in parse(statement).walk(prune=is_value):
        if isinstance(node, exp.Query) and not is_value(node):
            parts = {part for part, content in node.args.items() if content}
            if not parts <= {"this", "alias", "with_", "hint", "expressions", "from_", "windows"}:
                return False
            if isinstance(node, exp.Select) and "from_" not in parts:
                return False
        if sources.is_generator(node) or is_group_aggregate(node):
            return False
    return True
