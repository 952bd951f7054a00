//! Classes that travel between processes.

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::errors::Refusal;

pub fn dump<'py>(py: Python<'py>, value: &(impl Serialize + Sync)) -> PyResult<Bound<'py, PyBytes>> {
    Ok(PyBytes::new(py, &py.detach(|| rmp_serde::to_vec_named(value)).map_err(Refusal::new)?))
}

pub fn load<T: DeserializeOwned + Send>(py: Python<'_>, bytes: &[u8]) -> PyResult<T> {
    Ok(py.detach(|| rmp_serde::from_slice(bytes)).map_err(Refusal::new)?)
}

/// Declares a class that shares a serialisable value, with these methods and those that pickling needs.
macro_rules! picklable {
    ($class:ident($value:ty) { $($methods:tt)* }) => {
        #[pyclass(frozen, from_py_object, module = "bccd._native")]
        #[derive(Clone)]
        pub struct $class(std::sync::Arc<$value>);

        impl From<$value> for $class {
            fn from(value: $value) -> Self {
                Self(value.into())
            }
        }

        #[pymethods]
        impl $class {
            #[new]
            fn load(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
                crate::pickle::load::<$value>(py, bytes).map(Self::from)
            }

            fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, pyo3::types::PyBytes>,)> {
                Ok((crate::pickle::dump(py, &*self.0)?,))
            }

            $($methods)*
        }
    };
}
pub(crate) use picklable;
