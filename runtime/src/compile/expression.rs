//! Gives a parsed expression its types, and turns it into something to evaluate.

use regraft_formats::expression::{Expression, ExpressionError, Operator, Syntax};
use regraft_formats::{Type, closest, did_you_mean};

use super::keys::KeyTable;
use super::quotient::{doubtful_cut, has_quotient, to_float};
use crate::base::{Complaint, Entity, Value, ValueType};
use crate::program::{Body, Expr, GameFunction, KeyIndex, KeyTest, Operand, functions};

pub(super) struct TypeChecker<'k, 'a> {
    keys: &'k mut KeyTable<'a>,
    /// The keys named so far.
    pub reads: Vec<KeyIndex>,
    /// A warning about ints that it compares for equality.
    pub doubt: Option<Complaint>,
}

type Checked<T = (Expr, ValueType)> = Result<T, ExpressionError>;

fn error<T>(at: &Expression, message: String, fix: impl Into<String>) -> Checked<T> {
    Err(ExpressionError::new(at.span.clone(), message, fix))
}

fn plain(expr: Expr, ty: Type) -> Checked {
    Ok((expr, ValueType::plain(ty)))
}

/// Turns an int into a float, if that or a vector is what is wanted.
fn widen((expr, from): (Expr, ValueType), to: &Type) -> Expr {
    if from.ty == Type::Int && matches!(to, Type::Float | Type::Vec2 | Type::Vec3) { to_float(expr) } else { expr }
}

impl<'k, 'a> TypeChecker<'k, 'a> {
    pub fn new(keys: &'k mut KeyTable<'a>) -> Self {
        Self { keys, reads: Vec::new(), doubt: None }
    }

    pub fn check_as(&mut self, expression: &Expression, wanted: &ValueType) -> Checked<Expr> {
        let checked = self.check(expression, Some(wanted))?;
        let (wanted, found) = (&wanted.ty, &checked.1.ty);
        if wanted.accepts(found) {
            return Ok(widen(checked, wanted));
        }
        let fix = match (wanted, found) {
            (Type::Bool, Type::Entity) => "write `is_set(…)`".to_owned(),
            (Type::Bool, Type::Int | Type::Float) => "compare it with something, as in `… > 0`".to_owned(),
            (Type::Int, Type::Float) => "wrap it in `round(…)` or `floor(…)`".to_owned(),
            _ => format!("use a value of type {wanted}"),
        };
        error(expression, format!("this has type {found}, where {wanted} is needed"), fix)
    }

    /// `hint` is the type that is probably wanted. It gives meaning to an enum's bare value and to `[]`.
    pub fn check(&mut self, expression: &Expression, hint: Option<&ValueType>) -> Checked {
        let an_enum = hint.filter(|hint| matches!(hint.ty, Type::Enum(_)));
        match (&expression.syntax, an_enum) {
            (Syntax::Bool(value), _) => plain(Expr::Const(Value::Bool(*value)), Type::Bool),
            (Syntax::Int(value), _) => plain(Expr::Const(Value::Int(*value)), Type::Int),
            (Syntax::Float(value), _) => plain(Expr::Const(Value::Float(*value)), Type::Float),
            (Syntax::None, _) => plain(Expr::Const(Value::Entity(Entity::NONE)), Type::Entity),
            (Syntax::String(name), Some(an_enum)) => variant(expression, name, an_enum),
            (Syntax::String(text), None) => plain(Expr::Const(Value::String(text.as_str().into())), Type::String),
            (Syntax::Name(name), Some(an_enum)) if self.keys.type_of(name).is_none() => {
                variant(expression, name, an_enum)
            }
            (Syntax::Name(name), _) => match self.keys.find(name) {
                Ok((key, ty)) => {
                    self.reads.push(key);
                    Ok((if ty.ty == Type::Bool { Expr::KeyTest(KeyTest::is_true(key)) } else { Expr::Key(key) }, ty))
                }
                Err(complaint) if hint.is_some_and(|hint| hint.ty == Type::String) => {
                    error(expression, complaint.message, format!("if it is text, put it in quotes: '{name}'"))
                }
                Err(complaint) => error(expression, complaint.message, complaint.fix),
            },
            (Syntax::List(items), _) => self.list(expression, items, hint),
            (Syntax::Not(inner), _) => plain(Expr::Not(Box::new(self.condition(inner)?)), Type::Bool),
            (Syntax::Negate(inner), _) => match self.check(inner, None)? {
                (Expr::Const(Value::Int(value)), ty) => Ok((Expr::Const(Value::Int(value.saturating_neg())), ty)),
                (Expr::Const(Value::Float(value)), ty) => Ok((Expr::Const(Value::Float(-value)), ty)),
                inner => {
                    let minus_one = (Expr::Const(Value::Int(-1)), ValueType::plain(Type::Int));
                    let found = inner.1.ty.clone();
                    arithmetic(expression, Operator::Multiply, inner, minus_one)
                        .or_else(|_| error(expression, format!("`-` doesn't apply to {found}"), "use a number"))
                }
            },
            (Syntax::Binary(operator, both), _) => self.binary(expression, *operator, both),
            (Syntax::Choose(parts), _) => {
                let test = self.condition(&parts[0])?;
                let ([then, otherwise], ty) = self.alike(&parts[1], &parts[2], hint)?;
                Ok((Expr::Choose(Box::new([test, then, otherwise])), ty))
            }
            (Syntax::Call(name, arguments), _) => self.call(expression, name, arguments),
            (Syntax::Field(vector, field), _) => {
                let (vector, ty) = self.check(vector, None)?;
                match ["x", "y", "z"].iter().take(ty.empty_value().parts().len()).position(|part| part == field) {
                    Some(index) => plain(Expr::Part(Box::new(vector), index), Type::Float),
                    None => error(expression, format!("{} has no `.{field}`", ty.ty), "vectors have x, y and z"),
                }
            }
            (Syntax::Index(parts), _) => {
                let (list, ty) = self.check(&parts[0], None)?;
                let Some(item) = ty.item() else {
                    return error(&parts[0], format!("{} has no items", ty.ty), "only a list takes `[…]`");
                };
                let index = self.check_as(&parts[1], &ValueType::plain(Type::Int))?;
                Ok((Expr::Index(Box::new([list, index, Expr::Const(item.empty_value())])), item))
            }
        }
    }

    fn condition(&mut self, expression: &Expression) -> Checked<Expr> {
        self.check_as(expression, &ValueType::plain(Type::Bool))
    }

    /// Two expressions of one type, where either may tell the other what that type is.
    fn alike(&mut self, a: &Expression, b: &Expression, hint: Option<&ValueType>) -> Checked<([Expr; 2], ValueType)> {
        let needs_hint = hint.is_none()
            && match &a.syntax {
                Syntax::Name(name) => self.keys.type_of(name).is_none() && self.names_enum_key(b),
                other => matches!(other, Syntax::String(_) | Syntax::List(_)),
            };
        let (first, second) = if needs_hint { (b, a) } else { (a, b) };
        let one = self.check(first, hint)?;
        let other = self.check(second, Some(&one.1))?;
        let ty = if other.1.ty.accepts(&one.1.ty) { other.1.clone() } else { one.1.clone() };
        if !ty.ty.accepts(&other.1.ty) {
            let message = format!("this has type {}, and the other side has type {}", other.1.ty, ty.ty);
            return error(second, message, "give both sides one type");
        }
        let one = widen(one, &ty.ty);
        let other = widen(other, &ty.ty);
        Ok((if needs_hint { [other, one] } else { [one, other] }, ty))
    }

    fn names_enum_key(&self, expression: &Expression) -> bool {
        let Syntax::Name(name) = &expression.syntax else { return false };
        matches!(self.keys.type_of(name), Some(Type::Enum(_)))
    }

    fn binary(&mut self, whole: &Expression, operator: Operator, [left, right]: &[Expression; 2]) -> Checked {
        use Operator::{Add, And, Divide, Equal, Multiply, NotEqual, Or, Remainder, Subtract};
        match operator {
            And | Or => {
                plain(Expr::Binary(operator, Box::new([self.condition(left)?, self.condition(right)?])), Type::Bool)
            }
            Add | Subtract | Multiply | Divide | Remainder => {
                arithmetic(whole, operator, self.check(left, None)?, self.check(right, None)?)
            }
            _ => match self.alike(left, right, None)? {
                ([Expr::Key(key), Expr::Const(Value::Int(bound))], _)
                    if let Some(test) = KeyTest::compare(key, operator, bound) =>
                {
                    plain(Expr::KeyTest(test), Type::Bool)
                }
                (both, ty)
                    if ty.ty == Type::Int && !matches!(operator, Equal | NotEqual) && both.iter().any(has_quotient) =>
                {
                    plain(Expr::Binary(operator, Box::new(both.map(to_float))), Type::Bool)
                }
                (both, ty) if matches!(operator, Equal | NotEqual) || Type::Float.accepts(&ty.ty) => {
                    if ty.ty == Type::Int && self.doubt.is_none() {
                        self.doubt = both.iter().find_map(doubtful_cut);
                    }
                    plain(Expr::Binary(operator, Box::new(both)), Type::Bool)
                }
                (_, ty) => {
                    error(whole, format!("`{operator}` doesn't apply to {}", ty.ty), "compare with `==` or `!=`")
                }
            },
        }
    }

    fn list(&mut self, whole: &Expression, items: &[Expression], hint: Option<&ValueType>) -> Checked {
        let (first, item) = match (hint.and_then(ValueType::item), items.first()) {
            (Some(item), _) => (None, item),
            (None, Some(first)) => self.check(first, None).map(|(first, item)| (Some(first), item))?,
            (None, None) => return error(whole, "this empty list has no type".to_owned(), "use `is_empty(…)`"),
        };
        if item.item().is_some() {
            return error(whole, "a list can't hold lists".to_owned(), "use one flat list");
        }
        let rest = items.iter().skip(usize::from(first.is_some())).map(|each| self.check_as(each, &item));
        let items: Vec<Expr> = first.map(Ok).into_iter().chain(rest).collect::<Checked<_>>()?;
        // A constant list is built once, so that evaluating it allocates nothing.
        let constant = |item: &Expr| if let Expr::Const(value) = item { Some(value.clone()) } else { None };
        let constants = items.iter().map(constant).collect::<Option<Vec<_>>>();
        let list = match constants {
            Some(values) => Expr::Const(Value::List(values.into())),
            None => Expr::List(items.into()),
        };
        Ok((list, item.list()))
    }

    fn call(&mut self, whole: &Expression, name: &str, arguments: &[Expression]) -> Checked {
        // The game's function hides a built-in of its name, so that a built-in added later breaks no project.
        let declarations = self.keys.declarations;
        if let Some(declared) = declarations.functions.get(name) {
            return match declared.function(name, &declarations.project) {
                Ok(function) => self.call_game(whole, function, arguments),
                Err(Complaint { message, fix }) => error(whole, message, fix),
            };
        }
        let Some(index) = functions().iter().position(|function| function.name == name) else {
            let of_game = declarations.functions.keys().map(String::as_str);
            let names: Vec<_> = functions().iter().map(|function| function.name).chain(of_game).collect();
            let fix = did_you_mean(name, names.iter().copied(), &format!("use one of: {}", names.join(", ")));
            return error(whole, format!("there is no function `{name}`"), fix);
        };
        let mut checked: Vec<(Expr, ValueType)> = Vec::new();
        for argument in arguments {
            let hint = checked.first().and_then(|(_, first)| first.item());
            checked.push(self.check(argument, hint.as_ref())?);
        }
        let function = &functions()[index];
        let first = checked.first().map(|(_, first)| first.ty.clone());
        for (operands, result) in function.forms {
            let wanted = |operand: &Operand| match operand {
                Operand::Is(ty) => Some(ty.clone()),
                Operand::AnyList => first.clone().filter(|list| list.item().is_some()),
                Operand::Item => first.as_ref()?.item().cloned(),
            };
            let Some(wanted) = operands.iter().map(wanted).collect::<Option<Vec<_>>>() else { continue };
            if wanted.len() == checked.len() && wanted.iter().zip(&checked).all(|(to, (_, from))| to.accepts(&from.ty))
            {
                let arguments = checked.into_iter().zip(&wanted).map(|(argument, to)| widen(argument, to));
                return plain(built_in_call(index, arguments.collect()), result.clone());
            }
        }
        let given: Vec<_> = checked.iter().map(|(_, ty)| ty.ty.to_string()).collect();
        let fix = format!("call it as `{name}({})`. {}", function.params, function.help);
        error(whole, format!("`{name}` doesn't take ({})", given.join(", ")), fix)
    }

    fn call_game(&mut self, whole: &Expression, function: GameFunction, arguments: &[Expression]) -> Checked {
        let GameFunction { name, params, required_count, returns, .. } = &function;
        if !(*required_count..=params.len()).contains(&arguments.len()) {
            let wanted: Vec<_> = params.iter().map(|param| format!("{}: {}", param.name, param.ty.ty)).collect();
            let message = format!("`{name}` doesn't take {} arguments", arguments.len());
            return error(whole, message, format!("call it as `{name}({})`", wanted.join(", ")));
        }
        let mut checked = Vec::new();
        for (position, param) in params.iter().enumerate() {
            checked.push(match arguments.get(position) {
                Some(argument) => self.check_as(argument, &param.ty)?,
                None => Expr::Const(param.default.clone()),
            });
        }
        let returns = returns.clone();
        Ok((Expr::Game(function.into(), checked.into()), returns))
    }
}

/// A call to the function at this `index`, whose `arguments` fit.
fn built_in_call(index: usize, arguments: Box<[Expr]>) -> Expr {
    match (&functions()[index].body, &*arguments) {
        (Body::Time, _) => Expr::Time,
        (Body::Me, _) => Expr::Me,
        (Body::Random, [low, high]) => Expr::Random(Box::new([low.clone(), high.clone()])),
        (_, [Expr::Key(key)]) if functions()[index].name == "is_set" => Expr::KeyTest(KeyTest::is_set(*key)),
        _ => Expr::Call(index, arguments),
    }
}

/// The enum's value called `name`.
fn variant(at: &Expression, name: &str, an_enum: &ValueType) -> Checked {
    if let Some(variant) = an_enum.variants.iter().find(|variant| variant.as_ref() == name) {
        return Ok((Expr::Const(Value::String(variant.clone())), an_enum.clone()));
    }
    let fix = match closest(name, an_enum.variants.iter().map(AsRef::as_ref)) {
        Some(variant) => format!("did you mean `{variant}`?"),
        None => format!("use one of: {}", an_enum.variants.join(", ")),
    };
    error(at, format!("`{name}` isn't a value of {}", an_enum.ty), fix)
}

fn arithmetic(whole: &Expression, operator: Operator, left: (Expr, ValueType), right: (Expr, ValueType)) -> Checked {
    use Operator::{Add, Divide, Multiply, Subtract};
    use Type::{Float, Int, Vec2, Vec3};
    let ty = match (operator, &left.1.ty, &right.1.ty) {
        (_, Int, Int) => Int,
        (_, Int | Float, Int | Float) => Float,
        (Add | Subtract, vector @ (Vec2 | Vec3), other) if vector == other => vector.clone(),
        (Multiply | Divide, vector @ (Vec2 | Vec3), Int | Float) | (Multiply, Int | Float, vector @ (Vec2 | Vec3)) => {
            vector.clone()
        }
        (_, left, right) => {
            return error(whole, format!("`{operator}` doesn't apply to {left} and {right}"), "use numbers or vectors");
        }
    };
    plain(Expr::Binary(operator, Box::new([widen(left, &ty), widen(right, &ty)])), ty)
}
