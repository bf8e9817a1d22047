//! An object whose methods are closures over shared, unchanging state. A napi class tracks borrows on each call, which
//! takes longer than a look at a clean reply.

use std::rc::Rc;

use napi::bindgen_prelude::{Object, ToNapiValue, TupleFromSliceValues};
use napi::{Env, Result};

pub struct Methods<'env, State> {
    env: &'env Env,
    state: Rc<State>,
    pub object: Object<'env>,
}

impl<'env, State: 'static> Methods<'env, State> {
    pub fn of(env: &'env Env, state: State) -> Result<Self> {
        Ok(Self { env, state: Rc::new(state), object: Object::new(env)? })
    }

    /// napi turns a closure's panic into an exception.
    pub fn with<Args: TupleFromSliceValues, Return: ToNapiValue>(
        mut self,
        name: &str,
        method: impl Fn(&State, Args) -> Result<Return> + 'static,
    ) -> Result<Self> {
        let state = Rc::clone(&self.state);
        let function =
            self.env.create_function_from_closure::<(), _, _>(name, move |call| method(&state, call.args()?))?;
        self.object.set(name, function)?;
        Ok(self)
    }
}
