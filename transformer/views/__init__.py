"""(numbers, selection) -> descriptions, which a host draws. No Streamlit, session or cache."""
