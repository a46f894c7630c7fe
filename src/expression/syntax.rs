//! From text to a tree, through sqlparser.

use sqlparser::ast::{
    BinaryOperator, Expr, Function, FunctionArg, FunctionArgExpr, FunctionArguments, InTarget, Spanned,
    UnaryOperator, Value,
};
use sqlparser::dialect::Dialect;
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Location, Token, TokenWithSpan, Tokenizer, Whitespace};

use super::tree::{Arithmetic, MathFunction, Mistake, Node, Operator};
use crate::names;

/// Every other word of SQL, such as `date`, `order` or `user`, is a column's name here.
const KEYWORDS: [&str; 9] = ["and", "or", "not", "in", "is", "null", "between", "true", "false"];
/// Each operator can deepen the tree by a level, and trees are walked by recursion.
const MOST_OPERATORS: usize = 100;

/// SQL in which a name may hold letters of any script, and dots as in `Sepal.Length`.
#[derive(Debug)]
struct ColumnsDialect;

impl Dialect for ColumnsDialect {
    fn is_identifier_start(&self, letter: char) -> bool {
        letter.is_alphabetic() || letter == '_'
    }

    fn is_identifier_part(&self, letter: char) -> bool {
        is_name_part(letter)
    }
}

pub fn is_name_part(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '.'
}

fn is_keyword(word: &str) -> bool {
    KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(word))
}

/// A column's name as an expression must spell it.
pub fn spelled_name(name: &str) -> String {
    let is_word =
        name.starts_with(|first| ColumnsDialect.is_identifier_start(first)) && name.chars().all(is_name_part);
    if is_word && !is_keyword(name) { name.into() } else { format!("\"{}\"", name.replace('"', "\"\"")) }
}

pub fn parse(text: &str) -> Result<Node, Mistake> {
    // On one line, a token's column is its place in the text.
    let line = text.replace('\n', " ");
    let tokens = tokenize(&line)?;
    let unexpected = |at: Option<usize>| match tokens.iter().find(|token| Some(place(token.span.start)) == at)
    {
        Some(token) => Mistake::new(place(token.span.start), format!("{} cannot stand here", token.token)),
        None => Mistake::new(line.chars().count(), "it ends too early"),
    };
    let mut parser = Parser::new(&ColumnsDialect).with_tokens_with_locations(tokens.clone());
    match parser.parse_expr() {
        Ok(expression) if parser.peek_token_ref().token == Token::EOF => lower(&expression),
        Ok(_) => Err(unexpected(Some(place(parser.peek_token_ref().span.start)))),
        Err(ParserError::RecursionLimitExceeded) => Err(Mistake::new(0, "it is nested too deeply")),
        Err(error) => {
            // sqlparser gives the place only as the last word of its message.
            let column = error
                .to_string()
                .rsplit_once("Column: ")
                .and_then(|(_, column)| column.parse::<usize>().ok());
            Err(unexpected(column.and_then(|column| column.checked_sub(1))))
        }
    }
}

fn place(location: Location) -> usize {
    (location.column as usize).saturating_sub(1)
}

fn tokenize(line: &str) -> Result<Vec<TokenWithSpan>, Mistake> {
    let tokens = Tokenizer::new(&ColumnsDialect, line).tokenize_with_location();
    let mut tokens =
        tokens.map_err(|error| Mistake::new(place(error.location), error.message.to_lowercase()))?;
    let mut operators = 0;
    for TokenWithSpan { token, span } in &mut tokens {
        match token {
            Token::Word(word) if !is_keyword(&word.value) => word.keyword = Keyword::NoKeyword,
            // SQL would ignore the rest of `a--b`.
            Token::Whitespace(Whitespace::SingleLineComment { .. } | Whitespace::MultiLineComment(_)) => {
                return Err(Mistake::new(place(span.start), "put a blank between these two signs"));
            }
            Token::Whitespace(_) | Token::Comma | Token::Number(..) | Token::SingleQuotedString(_) => {}
            Token::LParen | Token::RParen => {}
            _ => operators += 1,
        }
        if operators > MOST_OPERATORS {
            return Err(Mistake::new(place(span.start), format!("it has over {MOST_OPERATORS} operators")));
        }
    }
    Ok(tokens)
}

fn unknown(expression: &Expr) -> Mistake {
    let known = "use + - * /, comparisons, and, or, not, in, between and is null";
    Mistake::new(place(expression.span().start), format!("cannot compute {expression}; {known}"))
}

fn lower(expression: &Expr) -> Result<Node, Mistake> {
    let boxed = |inner: &Expr| lower(inner).map(Box::new);
    let negated_if = |negated: bool, test: Node| if negated { Node::Not(test.into()) } else { test };
    Ok(match expression {
        Expr::Nested(inner) | Expr::UnaryOp { op: UnaryOperator::Plus, expr: inner } => lower(inner)?,
        Expr::Identifier(name) => Node::Name { name: name.value.clone(), at: place(name.span.start) },
        Expr::Value(value) => {
            let text = match &value.value {
                Value::Number(text, _) | Value::SingleQuotedString(text) => text.clone(),
                Value::Boolean(truth) => truth.to_string(),
                _ => return Err(unknown(expression)),
            };
            Node::Literal { text, at: place(value.span.start) }
        }
        Expr::UnaryOp { op: UnaryOperator::Not, expr } => Node::Not(boxed(expr)?),
        Expr::UnaryOp { op: UnaryOperator::Minus, expr } => match lower(expr)? {
            // A negative number stays one value, since it may be a level.
            Node::Literal { text, at } if !text.starts_with('-') => {
                Node::Literal { text: format!("-{text}"), at }
            }
            inner => {
                let zero = Node::Literal { text: "0".into(), at: inner.at() };
                Node::Arithmetic(Arithmetic::Subtract, zero.into(), inner.into())
            }
        },
        Expr::BinaryOp { left, op, right } => {
            combine(op, boxed(left)?, boxed(right)?).ok_or_else(|| unknown(expression))?
        }
        Expr::IsNull(inner) => Node::IsNull(boxed(inner)?),
        Expr::IsNotNull(inner) => Node::Not(Node::IsNull(boxed(inner)?).into()),
        Expr::In { expr, target: InTarget::List(values), negated, .. } => {
            negated_if(*negated, Node::In(boxed(expr)?, values.iter().map(lower).collect::<Result<_, _>>()?))
        }
        Expr::Between { expr, negated, low, high } => {
            let subject = boxed(expr)?;
            if subject.is_test() {
                return Err(unknown(expression));
            }
            let from = Node::Compare(Operator::AtLeast, subject.clone(), boxed(low)?);
            let to = Node::Compare(Operator::AtMost, subject, boxed(high)?);
            negated_if(*negated, Node::And(from.into(), to.into()))
        }
        Expr::Function(function) => call(function)?,
        _ => return Err(unknown(expression)),
    })
}

fn combine(operator: &BinaryOperator, left: Box<Node>, right: Box<Node>) -> Option<Node> {
    Some(match operator {
        BinaryOperator::Plus => Node::Arithmetic(Arithmetic::Add, left, right),
        BinaryOperator::Minus => Node::Arithmetic(Arithmetic::Subtract, left, right),
        BinaryOperator::Multiply => Node::Arithmetic(Arithmetic::Multiply, left, right),
        BinaryOperator::Divide => Node::Arithmetic(Arithmetic::Divide, left, right),
        BinaryOperator::Eq => Node::Compare(Operator::Equal, left, right),
        BinaryOperator::NotEq => Node::Compare(Operator::NotEqual, left, right),
        BinaryOperator::Lt => Node::Compare(Operator::Less, left, right),
        BinaryOperator::LtEq => Node::Compare(Operator::AtMost, left, right),
        BinaryOperator::Gt => Node::Compare(Operator::Greater, left, right),
        BinaryOperator::GtEq => Node::Compare(Operator::AtLeast, left, right),
        BinaryOperator::And => Node::And(left, right),
        BinaryOperator::Or => Node::Or(left, right),
        _ => return None,
    })
}

fn call(function: &Function) -> Result<Node, Mistake> {
    let at = place(function.name.span().start);
    let known = MathFunction::NAMED.iter().map(|(name, _)| *name);
    let found =
        names::find(known, &function.name.to_string(), "function").map_err(|error| Mistake { at, error })?;
    let (name, math) = MathFunction::NAMED[found];
    match &function.args {
        FunctionArguments::List(list)
            if let [FunctionArg::Unnamed(FunctionArgExpr::Expr(only))] = &list.args[..] =>
        {
            Ok(Node::Call(math, lower(only)?.into()))
        }
        _ => Err(Mistake::new(at, format!("{name} takes one number"))),
    }
}
